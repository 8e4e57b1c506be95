package goread

import (
	"context"
	"errors"
	"time"

	"github.com/skillhost/skillhost/sdk"
)

// slots bounds how many queries run at once, and so the memory of them all.
type slots chan struct{}

// run answers within queryTime, even if the engine is in a step that cannot be
// interrupted. Such a query keeps its slot until the step ends.
func (s slots) run(ctx context.Context, query func(context.Context) (sdk.Result, error)) (sdk.Result, error) {
	wait, stopWaiting := context.WithTimeout(ctx, commandTime)
	defer stopWaiting()
	select {
	case s <- struct{}{}:
	case <-wait.Done():
		return sdk.Result{}, explainTimeout(wait.Err(), commandTime, "other queries are still running, so try again")
	}
	ctx, cancel := context.WithTimeout(ctx, queryTime)
	defer cancel()
	done := make(chan outcome, 1)
	go func() {
		defer func() { <-s }()
		done <- attempt(ctx, query)
	}()
	var o outcome
	select {
	case o = <-done:
	case <-ctx.Done():
		o.err = ctx.Err()
	}
	return o.result, explainTimeout(o.err, queryTime, "check the query for endless recursion, or make it narrower")
}

type outcome struct {
	result sdk.Result
	err    error
}

func attempt(ctx context.Context, query func(context.Context) (sdk.Result, error)) (o outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			o.err = sdk.Errorf(sdk.Failed, "the query engine panicked: %v; write the query another way", cause)
		}
	}()
	o.result, o.err = query(ctx)
	return o
}

func explainTimeout(err error, limit time.Duration, advice string) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return sdk.Errorf(sdk.Timeout, "stopped at the time limit (at most %.0f s); %s", limit.Seconds(), advice)
	}
	return err
}
