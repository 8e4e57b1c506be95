//go:build linux

package goread_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/skillhost/skillhost/internal/testenv/gnu"
)

func TestSameAsGNU(t *testing.T) {
	gnu.Replay(t, gnu.Table{File: "testdata/gnu.txt", Tool: "go_read_run", Fixture: fixture})
}

func fixture(t testing.TB, dir string) {
	writeFiles(t, dir, map[string]string{
		"README.md":               "# Hello\n\nA small project.\nIt says hello twice.\n",
		"src/main.go":             "package main\n\nimport \"fmt\"\n\nfunc main() {\n\tfmt.Println(\"Hello\")\n}\n",
		"src/Makefile":            "all:\n",
		"src/.keep":               "",
		"src/lib/util.go":         "package lib\n\nfunc Util() {}\n",
		"docs/guide.md":           "Hello, guide\n" + numbers(3000),
		"docs/v2.txt":             "second\n",
		"node_modules/x/index.js": "// Hello from a package\n",
		".git/HEAD":               "Hello\n",
		"with space/café.txt":     "un café\n",
		"modes/run.sh":            "#!/bin/sh\n",
		"modes/setuid":            "",
		"-dash":                   "",
		"nothing.txt":             "",
		"unended.txt":             "one\ntwo",
		"blanks.txt":              "a\n\n\n\nb\n\nc\n",
		"crlf.txt":                "one\r\ntwo\r\n",
		"image.bin":               "\x89PNG\r\n\x1a\n\x00\x00\x7f\xff\n",
		"numbers.txt":             numbers(20000),
		"words.txt":               "main\ndomain\nmain_loop mainly main\na.b\naxb\na+b\naab\na|b\n(x)\n[y]\n*star\ncost$5\nx^2\nback\\slash\nTitle 12 and 345\n-dash\n",
	})
	at := func(name string) string { return filepath.Join(dir, name) }
	check(t, errors.Join(
		os.Mkdir(at("empty"), 0o755), os.Mkdir(at("modes/sticky"), 0o755), syscall.Mkfifo(at("fifo"), 0o644),
		os.Chmod(at("modes/sticky"), 0o777|os.ModeSticky), os.Chmod(at("modes/setuid"), 0o644|os.ModeSetuid),
		os.Symlink("src", at("to-src")), os.Symlink(at("README.md"), at("to-readme")),
		os.Symlink("missing", at("dangling")), os.Symlink("loop", at("loop")), os.Link(at("modes/run.sh"), at("modes/twin.sh")),
	))
	gnu.FixTimes(t, dir)
	check(t, os.Chtimes(at("docs/v2.txt"), time.Time{}, time.Now().Add(-2*time.Hour)))
}
