package text

import (
	"strconv"
	"testing"
)

func FuzzCount(f *testing.F) {
	for _, seed := range []string{"20", "+5", "-3", "1KiB", "2MB", "9223372036854775807G", "-9223372036854775808", "k", "1Bi", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		count, err := parseCount(value)
		if count < 0 || err != nil && count != 0 {
			t.Errorf("%q: got %d, %v", value, count, err)
		}
		if plain, notPlain := strconv.ParseUint(value, 10, 63); notPlain == nil && (err != nil || uint64(count) != plain) {
			t.Errorf("%q: got %d, %v", value, count, err)
		}
	})
}
