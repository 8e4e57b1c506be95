package soak

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"
)

var skills = []string{"exec", "shell", "go-read", "go-write"}

// storm kills the host's processes, and remembers which calls that may excuse.
type storm struct {
	dice *rand.Rand

	mu    sync.Mutex
	until map[string]time.Time // by skill, when the last kill that could reach it was over
	kills map[string]int       // by role
}

func newStorm() *storm {
	return &storm{dice: dice(-1), until: map[string]time.Time{}, kills: map[string]int{}}
}

// rage strikes until the channel closes. Sometimes it strikes again at once, to
// catch the host while it is starting what was lost.
func (s *storm) rage(strikes <-chan struct{}) {
	roles := slices.Concat(skills, []string{"launcher"}, slices.Repeat([]string{"supervisor"}, 5))
	var deck []int // dealt in turn, so that even a short run strikes every role
	for range strikes {
		if len(deck) == 0 {
			deck = s.dice.Perm(len(roles))
		}
		role := roles[deck[0]]
		deck = deck[1:]
		s.strike(role)
		if s.dice.IntN(4) == 0 {
			time.Sleep(upTo(s.dice, 30*time.Millisecond))
			s.strike(role)
		}
	}
}

func (s *storm) strike(role string) {
	victims := slices.DeleteFunc(descendants(), func(p process) bool { return p.role() != role })
	if len(victims) == 0 {
		return
	}
	reach := skills // a supervisor may be any plugin's
	if slices.Contains(skills, role) {
		reach = []string{role}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if victims[s.dice.IntN(len(victims))].kill() {
		s.kills[role]++
	}
	for _, skill := range reach {
		s.until[skill] = time.Now()
	}
}

// struck reports whether a kill may have reached a call that has just ended. A
// call that began after the victim was gone has no excuse.
func (s *storm) struck(tool string, began time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(skills, func(skill string) bool {
		return strings.HasPrefix(tool, strings.ReplaceAll(skill, "-", "_")) && s.until[skill].After(began)
	})
}
