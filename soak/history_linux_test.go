package soak

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
)

// tree is the content of each file, by its path in the workspace.
type tree map[string]string

// change is a go-write call, and what the workspace holds if it succeeds.
type change struct {
	tool      string
	arguments args
	after     tree
}

// history predicts a workspace through a random series of go-write calls.
type history struct {
	t         *testing.T
	dice      *rand.Rand
	workspace string
	fileSize  int
	states    []tree // the first, and one for each call that can be undone
	serial    int
}

func newHistory(t *testing.T, r *rand.Rand, workspace string, fileSize int) *history {
	h := &history{t: t, dice: r, workspace: workspace, fileSize: fileSize, states: []tree{{}}}
	for _, path := range []string{"a", "b", "dir/1", "dir/2", "dir/sub/3"} {
		h.now()[path] = h.content()
		testenv.WriteFile(t, filepath.Join(workspace, path), h.now()[path])
	}
	return h
}

func (h *history) now() tree { return h.states[len(h.states)-1] }

// content differs from every other in every line, so that no mixture passes for a whole.
func (h *history) content() string {
	h.serial++
	return "head\n" + strings.Repeat(fmt.Sprintf("%99d\n", h.serial), 1+h.dice.IntN(h.fileSize/100))
}

func (h *history) next() change {
	after := maps.Clone(h.now())
	run := func(command string, argv ...string) change {
		return change{"go_write_run", args{"command": command, "argv": argv}, after}
	}
	switch kind := h.dice.IntN(6); {
	case kind == 0 && len(h.states) > 1:
		return change{"go_write_undo", args{}, h.states[len(h.states)-2]}
	case kind == 1:
		after["a"] = strings.Replace(after["a"], "head", "head+", 1)
		return change{"go_write_edit", args{"path": "a", "old": "head", "new": "head+"}, after}
	case kind == 2 && after["copy/1"] == "":
		for _, name := range []string{"1", "2", "sub/3"} {
			after["copy/"+name] = after["dir/"+name]
		}
		return run("cp", "-r", "dir", "copy")
	case kind == 2:
		maps.DeleteFunc(after, func(path, _ string) bool { return strings.HasPrefix(path, "copy/") })
		return run("rm", "-r", "copy")
	case kind == 3 && after["b"] != "":
		after["a"] = after["b"]
		delete(after, "b")
		return run("mv", "b", "a")
	}
	path := []string{"a", "b", "dir/1"}[h.dice.IntN(3)]
	after[path] = h.content()
	return change{"go_write_file", args{"path": path, "content": after[path]}, after}
}

// done takes note of a change that succeeded.
func (h *history) done(c change) {
	if c.tool == "go_write_undo" {
		h.states = h.states[:len(h.states)-1]
	} else {
		h.states = append(h.states, c.after)
	}
}

// wantWhole checks that each file is as before a change that was cut short, or as
// after it. It reports whether the change has left any trace.
func (h *history) wantWhole(c change) (begun bool) {
	h.t.Helper()
	got, paths := h.read(), maps.Clone(h.now())
	maps.Copy(paths, c.after)
	maps.Copy(paths, got)
	// Undoing mv b a takes two steps, between which a is absent. The next undo finishes it.
	if c.tool == "go_write_undo" && got["a"] == "" && got["b"] == h.now()["a"] {
		delete(paths, "a")
	}
	for path := range paths {
		if got[path] != h.now()[path] && got[path] != c.after[path] && !strings.HasPrefix(filepath.Base(path), ".skillhost-") {
			h.t.Fatalf("%s %.80v left %s neither old nor new: %d bytes, where old has %d and new %d",
				c.tool, c.arguments, path, len(got[path]), len(h.now()[path]), len(c.after[path]))
		}
	}
	return !maps.Equal(got, h.now())
}

// rewind undoes every call, which must bring back the first state and nothing else.
func (h *history) rewind(call func(tool string, arguments args) *host.Result) {
	h.t.Helper()
	r := call("go_write_undo", args{})
	for left := len(h.states); r.OK && left > 0; left-- {
		r = call("go_write_undo", args{})
	}
	testenv.Want(h.t, r, host.NotFound, "no go-write call left")
	h.states = h.states[:1]
	if got := h.read(); !maps.Equal(got, h.now()) {
		h.t.Fatalf("undoing every call left\n%.120q, want\n%.120q", got, h.now())
	}
}

// read gives an empty directory the content "", as if it were absent, and an empty file another.
func (h *history) read() tree {
	got := tree{}
	_ = filepath.WalkDir(h.workspace, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			h.t.Fatal(err)
		}
		name, _ := filepath.Rel(h.workspace, path)
		if !entry.IsDir() {
			got[name] = cmp.Or(string(readFile(h.t, path)), "empty")
		} else if inside, _ := os.ReadDir(path); len(inside) == 0 {
			got[name] = ""
		}
		return nil
	})
	return got
}
