package packages

import (
	"context"
	"time"

	"github.com/skillhost/skillhost/sdk"
	"github.com/skillhost/skillhost/sdk/run"
)

// A lock is one for which a manager fails instead of waiting.
type lock struct {
	path string
	held func(path string) bool
}

// change runs a command as root and shows its output. If it fails while
// another program holds the lock, it runs again once that is free.
func (s *system) change(ctx context.Context, argv []string, l lock) error {
	for {
		wasHeld := l.held(l.path)
		_, err := run.Run(ctx, s.call, s.command(s.asRoot(argv)))
		if sdk.CodeOf(err) != sdk.Exit || !wasHeld && !l.held(l.path) {
			return err
		}
		for l.held(l.path) {
			select {
			case <-time.After(100 * time.Millisecond):
			case <-ctx.Done():
				return &lockError{l.path, ctx.Err()}
			}
		}
	}
}

type lockError struct {
	path  string
	cause error
}

func (e *lockError) Error() string {
	return "gave up waiting for the lock " + e.path + "; try again later. If no package manager is running, the operator must remove it"
}

func (e *lockError) Unwrap() error { return e.cause }
