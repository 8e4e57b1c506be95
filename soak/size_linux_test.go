package soak

import (
	"flag"
	"math/rand/v2"
	"time"
)

var (
	full  = flag.Bool("full", false, "run at full size, which takes many minutes")
	seed  = flag.Uint64("seed", 1, "chooses the calls and the faults")
	calls = flag.Int("calls", 0, "the number of mixed calls, in place of the size's own")
)

// patience only keeps a lost result from hanging the test.
const patience = 2 * time.Minute

func size(short, long int) int {
	if *full {
		return long
	}
	return short
}

// dice returns a generator that depends on the seed and the stream alone, so
// that a call is the same whichever goroutine makes it.
func dice(stream int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(stream))) }

func upTo(r *rand.Rand, most time.Duration) time.Duration {
	return time.Duration(r.Int64N(int64(most)))
}
