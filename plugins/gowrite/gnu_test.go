package gowrite_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
	"github.com/skillhost/skillhost/internal/testenv/gnu"
)

func gnuFixture(t testing.TB, dir string) {
	files{
		"a.txt": "alpha\n", "b.txt": "beta beta\n", "run.sh": "#!/bin/sh\n", "readonly.txt": "fixed\n", "two words.txt": "2\n",
		"link": "-> a.txt", "dangling": "-> nowhere", "dirlink": "-> src/lib", "empty/": "", "locked/file": "x\n",
		"src/main.go": "package main\n", "src/.env": "A=1\n", "src/z.bin": strings.Repeat("\x00\xff", 6000), "src/tool.sh": "#!/bin/sh\n",
		"src/lib/util.go": "package lib\n", "src/lib/main.go": "package lib\n", "src/lib/deep/": "", "src/lib-x/y": "", "src/up": "-> ../b.txt",
		"old/main.go": "package old\n", "old/extra": "stays\n", "old/lib/util.go": "older\n",
		"same/skipped": "one\n", "twin/skipped": "two\n", "same/longer": "three\n", "twin/longer": "3\n",
	}.write(t, dir)
	gnu.FixTimes(t, dir)
	for _, name := range []string{"same/skipped", "twin/skipped"} {
		must(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Unix(1e9, 0)))
	}
	must(t, os.Chmod(filepath.Join(dir, "readonly.txt"), 0o444))
	must(t, os.Chmod(filepath.Join(dir, "locked"), 0o555))
}

// TestSameAsGNU also undoes each line.
func TestSameAsGNU(t *testing.T) {
	traffic := regexp.MustCompile(`(?m)^sent .* bytes/sec\n|  speedup is [\d,.]+`)
	gnu.Replay(t, gnu.Table{
		File: "testdata/gnu.txt", Tool: "go_write_run", Fixture: gnuFixture,
		Normalize: func(_ []string, stdout string) string { return traffic.ReplaceAllString(stdout, "") },
		After: func(t *testing.T, h *testenv.Host, result *host.Result, before gnu.Tree) {
			if gnu.Snapshot(t, h.Workspace).Diff(before) != "" && !changedAnything(t, result) {
				t.Errorf("the result lists no change")
			}
			undoAll(t, h)
			wantTree(t, h.Workspace, before)
		},
	})
}
