package soak

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
)

const (
	workers      = 64
	turnsPerKill = 80
	mostFailures = 10
)

func TestMixedCalls(t *testing.T) {
	testenv.Program(t, "node")
	site := testenv.NewSite(t, mixedConfig)
	testenv.WriteFile(t, filepath.Join(site.Workspace, "data.json"), `{"word": "hello"}`)
	m := &mix{t: t, storm: newStorm(), ledger: newLedger(t)}
	beforeHost := measure(site)
	m.host = site.Start(t, host.WithLogger(hclog.New(&hclog.LoggerOptions{Level: hclog.Debug, Output: crashWatch{t}})))
	m.eachChore()
	baseline := steady(site)

	total, began := cmp.Or(*calls, size(1500, 100_000)), time.Now()
	m.run(total*4/5, true)
	// A kill would also clear away what a plugin or the launcher has leaked.
	m.run(total, false)
	t.Logf("seed %d: %d calls in %s, %d at a time; SIGKILLs: %v", *seed, m.made.Load(), time.Since(began).Round(time.Second), workers, m.storm.kills)
	if len(m.storm.kills) == 0 {
		t.Error("no process was killed")
	}

	m.eachChore()
	wantBaseline(t, "after the calls", site, baseline)
	if err := m.host.Close(); err != nil {
		t.Error(err)
	}
	wantBaseline(t, "after Close", site, beforeHost)
	m.ledger.reconcile(t, site)
}

// crashWatch reads what plugins and helpers print. A kill could otherwise
// excuse a crash, and their race detector has no other way to fail the test.
type crashWatch struct{ t *testing.T }

var crashWords = regexp.MustCompile(`DATA RACE|panic|fatal error`)

func (w crashWatch) Write(line []byte) (int, error) {
	if crashWords.Match(line) {
		w.t.Fail()
	}
	return w.t.Output().Write(line)
}

// mix makes calls of every kind on one host.
type mix struct {
	t      *testing.T
	host   *testenv.Host
	storm  *storm
	ledger *ledger

	turns, made, failures atomic.Int64
}

// turn is one chore, of one to three calls. Its token marks all that they send.
type turn struct {
	*mix
	dice        *rand.Rand
	token, file string
	began       time.Time
	mayCancel   bool
}

var anyToken = regexp.MustCompile(`tok\d+x`)

func (m *mix) newTurn(worker int) (u *turn, number int) {
	number = int(m.turns.Add(1))
	return &turn{mix: m, dice: dice(number), token: fmt.Sprintf("tok%dx", number), file: fmt.Sprintf("worker%d.txt", worker), began: time.Now()}, number
}

// eachChore does them in order with no faults, which leaves the host in a known state.
func (m *mix) eachChore() {
	for _, chore := range chores {
		u, _ := m.newTurn(0)
		chore.do(u)
	}
}

// run goes on until that many calls have been made in all.
func (m *mix) run(total int, kills bool) {
	var working, raging sync.WaitGroup
	strikes := make(chan struct{}, workers)
	raging.Go(func() { m.storm.rage(strikes) })
	for worker := range workers {
		working.Go(func() {
			for m.made.Load() < int64(total) && m.failures.Load() < mostFailures {
				u, number := m.newTurn(worker)
				if kills && number%turnsPerKill == 0 {
					strikes <- struct{}{}
				}
				u.mayCancel = true
				u.chooseChore()(u)
			}
		})
	}
	working.Wait()
	close(strikes)
	raging.Wait()
}

// want makes a call, and returns its result if that has the code and the phrase.
// Any other result fails the test, unless a cancel or a kill explains it.
func (u *turn) want(tool string, arguments args, code host.Code, phrase string) *host.Result {
	r, canceled := u.call(tool, arguments)
	u.ledger.add(r, u.token, arguments)
	for _, token := range anyToken.FindAllString(r.Text+string(r.Data), -1) {
		if token != u.token && !strings.HasPrefix(tool, "go_write") { // whose diff shows the turn before
			u.fail("%s %v got the output of %s:\n%s", tool, arguments, token, r.Text)
		}
	}
	switch got := codeOf(r); {
	case got == code && strings.Contains(r.Text, phrase):
		return r
	case got == host.Canceled && canceled:
	case u.storm.struck(tool, u.began) && (tool == "exec_job" || slices.Contains([]host.Code{host.PluginFailed, host.Failed, host.Exit}, got)):
	default:
		u.fail("%s %v: want code %q and %q, got code %q:\n%.2000s", tool, arguments, code, phrase, got, r.Text)
	}
	return nil
}

// call cancels one in ten, after anything from no time to half a second.
func (u *turn) call(tool string, arguments args) (r *host.Result, canceled bool) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if u.mayCancel && u.dice.IntN(10) == 0 {
		defer time.AfterFunc(upTo(u.dice, time.Millisecond<<u.dice.IntN(10)), cancel).Stop()
	}
	defer time.AfterFunc(patience, func() {
		_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1)
		panic(fmt.Sprintf("%s %v got no result", tool, arguments))
	}).Stop()
	u.made.Add(1)
	r = u.host.Call(ctx, tool, testenv.JSON(u.t, arguments))
	return r, ctx.Err() != nil
}

func (m *mix) fail(format string, values ...any) {
	m.failures.Add(1)
	m.t.Errorf(format, values...)
}

func codeOf(r *host.Result) host.Code {
	if r.Error == nil {
		return ""
	}
	return r.Error.Code
}
