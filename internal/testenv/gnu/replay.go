// Package gnu replays a table of command lines through a real plugin and through
// the real GNU programs, on the same files, and compares what they print, their
// exit status and the tree that they leave.
//
// A table has one command a line, split as a shell would but with nothing
// expanded. Blank lines and lines that start with # are skipped. Marks may come
// before the command:
//
//	[unordered]  GNU's lines come in the directory's order, so both are sorted
//	[stderr]     the wording on stderr is meant to differ; both or neither must have some
//	[in=DIR]     run in that directory of the fixture
package gnu

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
)

// Table is a file of command lines and what they run on.
type Table struct {
	File string
	// Tool takes command, argv and cwd, and gives stdout, stderr and exitCode.
	Tool string
	// Fixture fills the empty workspace. It runs again after a line changes anything.
	// Its times should lie in the past; see [FixTimes].
	Fixture func(t testing.TB, dir string)
	// Normalize, if set, takes an intended difference out of both programs' stdout.
	Normalize func(argv []string, stdout string) string
	// After, if set, runs after the plugin's call, with the tree as it was before.
	After func(t *testing.T, h *testenv.Host, result *host.Result, before Tree)
}

// Replay runs each line as a subtest, with LC_ALL=C and TZ=UTC.
func Replay(t *testing.T, table Table) {
	t.Setenv("LC_ALL", "C")
	t.Setenv("TZ", "UTC")
	r := replayer{Table: table, host: testenv.Start(t, "")}
	t.Cleanup(func() { Empty(t, r.host.Workspace) })
	r.rebuild(t)
	for _, l := range readTable(t, table.File) {
		t.Run(l.text, func(t *testing.T) { r.compare(t, l) })
	}
}

type line struct {
	text, dir             string
	argv                  []string
	unordered, ownWording bool
}

func readTable(t *testing.T, file string) (lines []line) {
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for text := range strings.Lines(string(content)) {
		if text = strings.TrimSpace(text); text == "" || text[0] == '#' {
			continue
		}
		l, err := parseLine(text)
		if err != nil {
			t.Fatalf("%s: %s: %v", file, text, err)
		}
		lines = append(lines, l)
	}
	return lines
}

func parseLine(text string) (l line, err error) {
	for l.text = text; strings.HasPrefix(text, "["); text = strings.TrimSpace(text) {
		var mark string
		switch mark, text, _ = strings.Cut(text[1:], "]"); {
		case mark == "unordered":
			l.unordered = true
		case mark == "stderr":
			l.ownWording = true
		case strings.HasPrefix(mark, "in="):
			l.dir = mark[len("in="):]
		default:
			return l, fmt.Errorf("unknown mark %q", mark)
		}
	}
	if l.argv, err = shell.Split(text); err == nil && len(l.argv) == 0 {
		err = fmt.Errorf("no command")
	}
	return l, err
}

type replayer struct {
	Table
	host *testenv.Host
	// fresh is the fixture as it was built.
	fresh Tree
}

func (r *replayer) rebuild(t *testing.T) {
	Empty(t, r.host.Workspace)
	r.Fixture(t, r.host.Workspace)
	r.fresh = Snapshot(t, r.host.Workspace)
}

func (r *replayer) compare(t *testing.T, l line) {
	want := r.runGNU(t, l)
	wantTree := Snapshot(t, r.host.Workspace)
	if wantTree.Diff(r.fresh) != "" {
		r.rebuild(t)
	}
	defer func() {
		if Snapshot(t, r.host.Workspace).Diff(r.fresh) != "" {
			r.rebuild(t)
		}
	}()
	result := r.host.Call(t.Context(), r.Tool, testenv.JSON(t, testenv.Args{"command": l.argv[0], "argv": l.argv[1:], "cwd": l.dir}))
	got := testenv.Data[testenv.Command](t, result)
	if result.OK != (want.ExitCode == 0) || r.describe(l, got) != r.describe(l, want) {
		t.Errorf("GNU:\n%s\nskillhost:\n%s\nits text:\n%s", r.describe(l, want), r.describe(l, got), result.Text)
	}
	if diff := Snapshot(t, r.host.Workspace).Diff(wantTree); diff != "" {
		t.Errorf("the tree differs from GNU's:\n%s", diff)
	}
	if r.After != nil {
		r.After(t, r.host, result, r.fresh)
	}
}

func (r *replayer) runGNU(t *testing.T, l line) testenv.Command {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, l.argv[0]))
	cmd.Args, cmd.Dir, cmd.Stdout, cmd.Stderr = l.argv, filepath.Join(r.host.Workspace, l.dir), &stdout, &stderr
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC", "PATH=" + os.Getenv("PATH")}
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return testenv.Command{ExitCode: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// describe writes down all of an outcome that has to be the same.
func (r *replayer) describe(l line, c testenv.Command) string {
	if r.Normalize != nil {
		c.Stdout = r.Normalize(l.argv, c.Stdout)
	}
	if l.ownWording && c.Stderr != "" {
		c.Stderr = "(a message)\n"
	}
	if l.unordered {
		c.Stdout, c.Stderr = sortLines(c.Stdout), sortLines(c.Stderr)
	}
	return fmt.Sprintf("[exit status %d]\n%s[stderr]\n%s", c.ExitCode, c.Stdout, c.Stderr)
}

func sortLines(text string) string { return strings.Join(slices.Sorted(strings.Lines(text)), "") }
