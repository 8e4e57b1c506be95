package gowrite_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
	"github.com/skillhost/skillhost/internal/testenv/gnu"
)

func TestWriteFile(t *testing.T) {
	h := start(t, "", files{"dir/": "", "plain": "x"})
	before, large := gnu.Snapshot(t, h.Workspace), strings.Repeat("é\r\n", 2<<20)
	testenv.Want(t, h.Do("go_write_file", args{"path": "a/b/c.txt", "content": large}), "", "Created: a/, a/b/, a/b/c.txt")
	wantContent(t, h, "a/b/c.txt", large)
	testenv.Want(t, h.Do("go_write_file", args{"path": "a/b/c.txt", "content": ""}), "", "Modified: a/b/c.txt")
	wantContent(t, h, "a/b/c.txt", "")
	h.Must("go_write_file", args{"path": strings.Repeat("n", 255), "content": "the longest name"})
	for path, code := range map[string]host.Code{"dir": host.InvalidArguments, "new/": host.InvalidArguments, "": host.InvalidArguments, "plain/x": host.Failed} {
		testenv.Want(t, h.Do("go_write_file", args{"path": path, "content": "x"}), code)
	}
	undoAll(t, h)
	wantTree(t, h.Workspace, before)
}

func TestEditKeepsModeLinkAndLineEnds(t *testing.T) {
	h := start(t, "", files{"run.sh": "#!/bin/sh\necho one\n", "link": "-> run.sh", "win.txt": "\uFEFFone\r\ntwo\r\n"})
	testenv.Want(t, h.Do("go_write_edit", args{"path": "link", "old": "one", "new": "$1 $&"}), "", "-echo one\n+echo $1 $&", "Modified: run.sh")
	if tree := gnu.Snapshot(t, h.Workspace); !strings.HasPrefix(tree["run.sh"], "-rwx") || !strings.HasPrefix(tree["link"], "L") {
		t.Errorf("got %v", tree)
	}
	h.Must("go_write_edit", args{"path": "win.txt", "old": "one\ntwo", "new": "1\n2\n3"})
	wantContent(t, h, "win.txt", "\uFEFF1\r\n2\r\n3\r\n")
}

func TestFailedEdit(t *testing.T) {
	h := start(t, "", files{"main.go": "func main() {\n\tconfidential(1)\n}\n", "huge": ""})
	r := h.Do("go_write_edit", args{"path": "main.go", "old": "func main() {\n    confidential(1)", "new": "classified"})
	testenv.Want(t, r, host.InvalidArguments, "nearest match is at line 1", "only in spaces or tabs")
	testenv.Want(t, h.Do("go_write_edit", args{"path": "main.go", "old": "(", "new": "["}), host.InvalidArguments, "2 times, at lines 1, 2")
	testenv.Want(t, h.Do("go_write_edit", args{"path": "absent", "old": "a", "new": "b"}), host.NotFound, "go_write_file")
	must(t, os.Truncate(filepath.Join(h.Workspace, "huge"), 1<<40))
	testenv.Want(t, h.Do("go_write_edit", args{"path": "huge", "old": "a", "new": "b"}), host.Failed, "at most 32 MiB")

	h.Must("go_write_file", args{"path": "new", "content": "classified"})
	logs, _ := filepath.Glob(filepath.Join(h.StateDir, "audit", "*.jsonl"))
	log, err := os.ReadFile(logs[len(logs)-1])
	if err != nil || strings.Contains(string(log), "confidential") || strings.Contains(string(log), "classified") {
		t.Errorf("the audit log holds sensitive text (%v):\n%s", err, log)
	}
}

func TestReadOnlyFileStopsAllButRoot(t *testing.T) {
	h := start(t, "", files{"a": "a"})
	run(h, "chmod 444 a")
	if r := h.Do("go_write_edit", args{"path": "a", "old": "a", "new": "b"}); os.Geteuid() == 0 {
		wantContent(t, h, "a", "b")
	} else {
		testenv.Want(t, r, host.Failed, "chmod u+w")
	}
}

func TestTwentyEditsAtOnceFromTwoHostsAllLand(t *testing.T) {
	var before, after string
	for i := range 20 {
		before, after = before+fmt.Sprintf("<%d>\n", i), after+fmt.Sprintf("[%d]\n", i)
	}
	first := start(t, "", files{"list": before})
	hosts := []*testenv.Host{first, first.Start(t)}
	var edits sync.WaitGroup
	for i := range 20 {
		edits.Go(func() {
			if r := hosts[i%2].Do("go_write_edit", args{"path": "list", "old": fmt.Sprintf("<%d>", i), "new": fmt.Sprintf("[%d]", i)}); !r.OK {
				t.Error(r.Text)
			}
		})
	}
	edits.Wait()
	wantContent(t, first, "list", after)
	if count := undoAll(t, first); count != 20 {
		t.Errorf("undid %d calls", count)
	}
	wantContent(t, first, "list", before)
}
