package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	day1 = "2030-01-01.jsonl"
	day2 = "2030-01-02.jsonl"
	day3 = "2030-01-03.jsonl"
)

func noon(day int) time.Time { return time.Date(2030, 1, day, 12, 0, 0, 0, time.UTC) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// openOn returns a Log whose clock stands at noon on a day of January 2030.
func openOn(t testing.TB, dir string, day int) *Log {
	t.Helper()
	l, err := Open(dir)
	must(t, err)
	t.Cleanup(func() { _ = l.Close() })
	l.now = func() time.Time { return noon(day) }
	return l
}

func refuse(t testing.TB, l *Log, ids ...string) {
	t.Helper()
	for _, id := range ids {
		must(t, l.Append(Record{ID: id, Event: Refused, Tool: "exec_run"}))
	}
}

func read(t testing.TB, dir, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return text
}

func write(t testing.TB, dir, name string, text []byte) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
}

func wantSummary(t *testing.T, dir string, want Summary) {
	t.Helper()
	if got, err := Verify(dir); err != nil || got != want {
		t.Fatalf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestFormat(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "audit")
	l := openOn(t, dir, 1)
	l.now = func() time.Time { return noon(1).In(time.FixedZone("", 14*3600)) }
	must(t, l.Append(Record{ID: "a", Event: Start, Tool: "t", Arguments: json.RawMessage("{\n\"x\": \"<\\n\"}"), Decision: "allow"}))
	must(t, l.Append(Record{ID: "a", Event: End, Tool: "t", OK: new(false), DurationMs: new(int64(0)), ExitCode: new(0)}))
	first := `{"v":1,"time":"2030-01-01T12:00:00Z","id":"a","event":"start","tool":"t","prev":"` + strings.Repeat("0", 64) +
		`","arguments":{"x":"<\n"},"decision":"allow"}`
	second := fmt.Sprintf(`{"v":1,"time":"2030-01-01T12:00:00Z","id":"a","event":"end","tool":"t","prev":"%x",`+
		`"ok":false,"durationMs":0,"exitCode":0}`, sha256.Sum256([]byte(first)))
	if got := string(read(t, dir, day1)); got != first+"\n"+second+"\n" {
		t.Errorf("got\n%s", got)
	}
	for name, want := range map[string]fs.FileMode{".": 0o700, day1: 0o600, lockName: 0o600} {
		info, err := os.Stat(filepath.Join(dir, name))
		if must(t, err); info.Mode().Perm() != want && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
	must(t, l.Close())
	if err := l.Append(Record{}); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestDaysAndClocks(t *testing.T) {
	dir := t.TempDir()
	slow, fast := openOn(t, dir, 1), openOn(t, dir, 2)
	refuse(t, slow, "a", "b")
	refuse(t, fast, "c")
	refuse(t, slow, "d") // its own file is unchanged, but no longer the newest
	refuse(t, openOn(t, dir, 1), "e")
	slow.now = func() time.Time { return noon(3) }
	refuse(t, slow, "f")
	wantSummary(t, dir, Summary{Lines: 6, Files: 3})
	if got := bytes.Count(read(t, dir, day2), []byte("\n")); got != 3 {
		t.Errorf("the second day has %d lines", got)
	}
}

func TestConcurrentWritersAndVerify(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for host := range 3 {
		l, ticks := openOn(t, dir, 1), host*10
		l.now = func() time.Time { ticks++; return noon(1).Add(time.Duration(ticks) * time.Hour) }
		for range 4 {
			writers.Go(func() {
				for i := range 50 {
					err := l.Append(Record{Event: Refused})
					if err == nil && i%25 == 0 {
						_, err = Verify(dir)
					}
					if err != nil {
						t.Error(err)
					}
				}
			})
		}
	}
	writers.Wait()
	if got, err := Verify(dir); err != nil || got.Lines != 600 || got.Start != "" {
		t.Errorf("got %+v, %v", got, err)
	}
}

// A crash may come after any byte, of a record or of an earlier recovery.
func TestEveryTear(t *testing.T) {
	dir := t.TempDir()
	refuse(t, openOn(t, dir, 1), "a", "b")
	write(t, dir, day1, bytes.TrimSuffix(read(t, dir, day1), []byte("\"}\n")))
	refuse(t, openOn(t, dir, 1), "c")
	full := read(t, dir, day1)
	for cut := range len(full) {
		write(t, dir, day1, full[:cut])
		whole := cut == 0 || bytes.HasSuffix(full[:cut], []byte("}\n"))
		if got, err := Verify(dir); err != nil || got.Torn == whole {
			t.Fatalf("cut at %d: got %+v, %v", cut, got, err)
		}
		l := openOn(t, dir, 1+cut%2)
		refuse(t, l, "next")
		must(t, l.Close())
		added, kept := bytes.CutPrefix(read(t, dir, day1), full[:cut])
		if !kept || bytes.Contains(added, []byte(`"recovered"`)) == whole {
			t.Fatalf("cut at %d: kept %v, added %s", cut, kept, added)
		}
		if got, err := Verify(dir); err != nil || got.Torn || got.Start != "" {
			t.Fatalf("recovered from a cut at %d: got %+v, %v", cut, got, err)
		}
		must(t, os.RemoveAll(filepath.Join(dir, day2)))
	}
}

func TestTornFirstLineOfADay(t *testing.T) {
	for _, torn := range []string{"", `{"v":1,"ti`, "\x00\x00\x00", "{\"v\x00\x00\n"} {
		dir := t.TempDir()
		refuse(t, openOn(t, dir, 1), "a")
		write(t, dir, day2, []byte(torn))
		refuse(t, openOn(t, dir, 2), "b")
		wantSummary(t, dir, Summary{Lines: 2 + 2*min(1, len(torn)), Files: 2})
	}
}

func TestLongFields(t *testing.T) {
	dir := t.TempDir()
	l, long := openOn(t, dir, 1), strings.Repeat("é", 1<<19)
	must(t, l.Append(Record{Event: Refused, Tool: long, Message: long, Warnings: make([]string, 1000)}))
	if size := len(read(t, dir, day1)); size > 3*maxText {
		t.Errorf("the line has %d bytes", size)
	}
	must(t, l.Append(Record{Event: Start, Arguments: json.RawMessage(`"` + long + `"`)}))
	if l.Append(Record{Event: Start, Arguments: json.RawMessage(`"` + strings.Repeat(long, 4) + `"`)}) == nil {
		t.Error("wrote a line that readers would refuse")
	}
	refuse(t, l, "a")
	wantSummary(t, dir, Summary{Lines: 3, Files: 1})
}

func BenchmarkAppend(b *testing.B) {
	l := openOn(b, b.TempDir(), 1)
	for b.Loop() {
		must(b, l.Append(Record{ID: "a", Event: Start, Tool: "exec_run", Arguments: json.RawMessage(`{"command":"true"}`)}))
	}
}
