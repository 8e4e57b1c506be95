package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// pause comes before every sample. It spaces calls as an agent's are, and lets
// whatever the last contender left running end outside the next one's time.
const pause = 20 * time.Millisecond

// A contender is one way to do a row's work, and the samples taken of it.
type contender struct {
	name string
	unit string
	// sample does the work once, and checks that it was done.
	sample func() (float64, error)
	// beside, if set, is given a second value by each sample.
	beside *contender

	values []float64
	err    error // why there are none
}

func timed(name string, work func() error) *contender {
	return &contender{name: name, unit: "ms", sample: func() (float64, error) { return milliseconds(work) }}
}

func milliseconds(work func() error) (float64, error) {
	began := time.Now()
	err := work()
	return time.Since(began).Seconds() * 1000, err
}

// unless keeps a peer that could not be set up out of the race.
func (c *contender) unless(err error) *contender {
	c.err = err
	return c
}

// race samples each contender once a round, in a shuffled order, after one
// round that only warms up. A contender that fails drops out. The error is the
// first one's, which is skillhost.
func (s *setup) race(rounds int, contenders ...*contender) error {
	ours, order := contenders[0], rand.New(rand.NewPCG(1, 1))
	for round := range 1 + max(1, int(float64(rounds)*s.effort)) {
		for _, i := range order.Perm(len(contenders)) {
			contenders[i].take(round > 0)
		}
		if ours.err != nil {
			break
		}
	}
	return ours.err
}

func (c *contender) take(keep bool) {
	if c.err != nil {
		return
	}
	time.Sleep(pause)
	var value float64
	if value, c.err = c.sample(); c.err == nil && keep {
		c.values = append(c.values, value)
	} else if c.beside != nil {
		c.beside.values = nil
	}
}

// percentile is by nearest rank, so the 99th of under 100 samples is the largest.
func percentile(values []float64, p float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return slices.Sorted(slices.Values(values))[int(math.Ceil(p*float64(len(values))/100))-1]
}

func (c *contender) median() float64 { return percentile(c.values, 50) }

// tail is the 99th percentile, counted from the best sample.
func (c *contender) tail() float64 {
	if c.isRate() {
		return percentile(c.values, 1)
	}
	return percentile(c.values, 99)
}
