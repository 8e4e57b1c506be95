package sandbox

import (
	"errors"
	"os"
	"sync"

	"github.com/skillhost/skillhost/internal/sandbox/wire"
)

// spare keeps one cell ready for a plugin's next command, so that a call pays
// for little more than its own fork.
type spare struct {
	sandbox *Sandbox

	mu     sync.Mutex
	next   *pending
	closed bool
}

// pending is a cell that is being made, or has been.
type pending struct {
	blueprint blueprint
	ready     chan struct{}
	cell      *cell // nil if it could not be made
}

// prepare starts to make a cell, unless one for the same blueprint is at hand.
func (s *spare) prepare(b blueprint) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.next != nil && s.next.blueprint.equal(b) {
		return
	}
	old, p := s.next, &pending{blueprint: b, ready: make(chan struct{})}
	if s.sandbox.spawn(func() {
		p.cell, _ = s.sandbox.newCell(b) // the command that needs it tries again, and reports
		close(p.ready)
		old.discard()
	}) {
		s.next = p
	}
}

func (p *pending) discard() {
	if p == nil {
		return
	}
	if <-p.ready; p.cell != nil {
		p.cell.close()
	}
}

// take returns the spare if it fits.
func (s *spare) take(b blueprint) *cell {
	s.mu.Lock()
	p := s.next
	if p == nil || !p.blueprint.equal(b) {
		s.mu.Unlock()
		return nil
	}
	s.next = nil
	s.mu.Unlock()
	select {
	case <-p.ready:
	default:
		s.prepare(b) // calls come faster than cells, so make them side by side
		<-p.ready
	}
	return p.cell
}

// start starts a process in the spare if that is still sound, and else in a new cell.
func (s *spare) start(b blueprint, start wire.Start, files []*os.File) (*cell, error) {
	c := s.take(b)
	if c == nil {
		var err error
		if c, err = s.sandbox.newCell(b); err != nil {
			return nil, err
		}
	}
	if err := c.start(start, files); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// mayPass reports whether a failure can come from a path that changed after it was looked at.
func mayPass(err error) bool {
	_, inSetup := errors.AsType[*setupError](err)
	return inSetup || errors.Is(err, errStale)
}

func (s *spare) close() {
	s.mu.Lock()
	p := s.next
	s.next, s.closed = nil, true
	s.mu.Unlock()
	p.discard()
}
