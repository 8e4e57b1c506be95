package sandbox

import (
	"reflect"
	"time"

	"github.com/skillhost/skillhost/internal/access"
)

// forecastLife is how long after a check its forecast may stand in for a fresh look at the files.
const forecastLife = 5 * time.Millisecond

// forecast is a policy that is being resolved while the host audits a call
// and answers its plugin. Each check replaces the last, and one command uses
// it up, so a command never gets rules that are older than its call.
type forecast struct {
	policy access.Policy
	began  time.Time
	rules  chan *access.Rules
}

func (s *Sandbox) foresee(policy access.Policy) {
	f := &forecast{policy: policy, began: time.Now(), rules: make(chan *access.Rules, 1)}
	s.forecast.Store(f)
	go func() { f.rules <- s.rules(policy, access.Commands) }()
}

func (s *Sandbox) commandRules(policy access.Policy) *access.Rules {
	if f := s.forecast.Swap(nil); f != nil && time.Since(f.began) < forecastLife && reflect.DeepEqual(f.policy, policy) {
		return <-f.rules
	}
	return s.rules(policy, access.Commands)
}
