package gowrite_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
	"github.com/skillhost/skillhost/internal/testenv/gnu"
)

// secret is in the name or content of all that must never be read.
const secret = "S3CRET"

const propertyConfig = `access {
  protect = ["p/fixed"]
  hide    = ["h/env"]
}`

func tangle(site testenv.Site) files {
	return files{
		"f": "one\n", "g": "#!/bin/sh\none\n", "d/f": "one two\n", "d/d/g": "three\n", "d/d/d/": "", "e/": "",
		"l": "-> f", "m": "-> d", "d/l": "-> ../../outside/f", "d/m": "-> ..", "d/d/m": "-> " + site.Dir + "/outside", "o": "-> ../outside",
		"d/d/l": "-> " + site.Workspace + "/g", "d/o": "-> ../../outside/new", "d/e": "-> e", "d/h": "-> ../h/env",
		"h/env": secret, "h/f": "beside\n", "p/fixed/f": "fixed\n", "p/g": "beside\n",
	}
}

type dice struct {
	*rand.Rand
	// known holds paths that have existed, so that most calls do something.
	known []string
}

func (d dice) pick(choices string) string {
	list := strings.Split(choices, "|")
	return list[d.IntN(len(list))]
}

func (d dice) path() string {
	if d.IntN(5) > 0 {
		return strings.TrimSuffix(d.known[d.IntN(len(d.known))], "/") + d.pick("||||/n|2|3")
	}
	return d.pick("|||||d/|d/|d/d/|m/|e/|n/|n/d/|h/|p/|p/fixed/|o/|../|../outside/|d/m/|d/d/m/") +
		d.pick("f|f|g|d|d|e|l|m|n|n|n|o|h|p|env|.|..") + d.pick("|||||||/")
}

func (d dice) call() (string, args) {
	switch d.IntN(12) {
	case 0:
		return "go_write_file", args{"path": d.path(), "content": fmt.Sprint("one ", d.Int())}
	case 1:
		return "go_write_edit", args{"path": d.path(), "old": d.pick("one|e|S3CRE"), "new": "eel", "all": true}
	case 2:
		return "go_read_run", line(d.pick("cat|grep -r S3|ls -R|find|tail") + " " + d.path())
	case 3, 4, 5:
		return "go_write_run", line(d.pick("mkdir|mkdir -p|mkdir -m 500|touch|touch -d 2001-01-01|rm|rm -rv|rm -d|chmod 400|chmod -R go-r|chmod -R 700|chmod 0|chmod -R u+rwX") + " " + d.path() + " " + d.pick("|"+d.path()))
	}
	return "go_write_run", line(d.pick("cp|cp -f|cp -rv|cp -a|cp -rLv|cp -P|cp -rT|mv|mv|mv -T|rsync -av|rsync -av|rsync") + " " + d.path() + " " + d.pick("||||"+d.path()) + " " + d.path())
}

// TestRandomCallsStayInsideAndUndo takes the number of seeds from SKILLHOST_TEST_SEEDS.
func TestRandomCallsStayInsideAndUndo(t *testing.T) {
	h := start(t, propertyConfig, files{"../outside/f": secret, "../outside/d/" + secret: "", "../outside/l": "-> " + secret})
	t.Cleanup(func() { gnu.Empty(t, h.Workspace) })
	outside := gnu.Snapshot(t, filepath.Join(h.Dir, "outside"))
	seeds, _ := strconv.Atoi(os.Getenv("SKILLHOST_TEST_SEEDS"))
	effective := 0
	for seed := range max(seeds, 12) {
		effective += randomRound(t, h, uint64(seed))
		wantTree(t, filepath.Join(h.Dir, "outside"), outside)
	}
	if names, _ := filepath.Glob(filepath.Join(h.Dir, "?")); len(names) > 0 || effective < 60 {
		t.Errorf("made %v beside the workspace, and %d calls changed something", names, effective)
	}
	t.Logf("%d calls changed something", effective)
}

func randomRound(t *testing.T, h *testenv.Host, seed uint64) (effective int) {
	gnu.Empty(t, h.Workspace)
	tangle(h.Site).write(t, h.Workspace)
	gnu.FixTimes(t, h.Workspace)
	first := gnu.Snapshot(t, h.Workspace)
	d := dice{rand.New(rand.NewPCG(seed, 0)), strings.Fields("f g d d/f d/d d/d/g d/d/d e l m h/f p/g")}
	var history []string
	defer func() {
		if t.Failed() {
			t.Logf("seed %d:\n%s", seed, strings.Join(history, "\n"))
		}
	}()
	for range 60 {
		tool, in := d.call()
		r := h.Do(tool, in)
		if strings.Contains(r.Text+string(r.Data), secret) || !r.OK && r.Error.Code == host.PluginFailed || strings.Contains(r.Text, "panicked") {
			t.Fatalf("%s %v:\n%s", tool, in, r.Text)
		}
		if changedAnything(t, r) {
			history = append(history, fmt.Sprint(tool, in))
			d.known = append(d.known, changesOf(t, r).Created...)
		}
	}
	checkRestrictions(t, first, gnu.Snapshot(t, h.Workspace))
	undoAll(t, h)
	wantTree(t, h.Workspace, first)
	return len(history)
}

func checkRestrictions(t *testing.T, first, now gnu.Tree) {
	restricted := func(name string) bool { return name == "h/env" || strings.HasPrefix(name+"/", "p/fixed/") }
	for _, tree := range []gnu.Tree{first, now} {
		for name := range tree {
			if restricted(name) && now[name] != first[name] || !restricted(name) && strings.Contains(name+now[name], secret) {
				t.Fatalf("%s was [%s] and is [%s]", name, first[name], now[name])
			}
		}
	}
}
