package find

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// amount reads N, +N or -N into a test of equal, more or less.
func amount(value string) (func(float64) bool, error) {
	n, err := strconv.ParseInt(value, 10, 64)
	if err != nil {
		return nil, errors.New("give a whole number, with + for more or - for less")
	}
	want := map[byte]int{'+': 1, '-': -1}[value[0]]
	return func(x float64) bool { return cmp.Compare(x, math.Abs(float64(n))) == want }, nil
}

// sizeTest rounds up to the unit, so that -1M matches only empty files, as in GNU.
func sizeTest(value string) (test, error) {
	number := strings.TrimRight(value, "bcwkMG")
	unit := map[string]float64{"": 512, "b": 512, "c": 1, "w": 2, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}[value[len(number):]]
	fits, err := amount(number)
	if err != nil || unit == 0 {
		return nil, errors.New("give a size such as +100k; the units are c, k, M and G")
	}
	return func(f *file) bool { return fits(math.Ceil(float64(f.stat().Size) / unit)) }, nil
}

// ageTest rounds as GNU does: days down, and minutes up except for "less than".
func ageTest(days bool, value string) (test, error) {
	fits, err := amount(value)
	now := time.Now()
	return func(f *file) bool {
		switch age := now.Sub(f.stat().ModTime); {
		case days:
			return fits(math.Floor(age.Hours() / 24))
		case value[0] == '-':
			return fits(age.Minutes())
		default:
			return fits(math.Ceil(age.Minutes()))
		}
	}, err
}
