//go:build unix

package goread_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/skillhost/skillhost/internal/testenv"
)

func TestNothingHiddenOrOutsideAppears(t *testing.T) {
	const secret = `"classified"`
	h := start(t, "access {\nhide = [\"sub/hidden.json\", \"vault\"]\n}\n", map[string]string{
		"sub/hidden.json": secret, "vault/key": secret, "../outside/key": secret, "sub/open": "open\n",
	})
	check(t, errors.Join(
		os.Symlink("../outside", filepath.Join(h.Workspace, "out")), os.Symlink("sub/hidden.json", filepath.Join(h.Workspace, "alias")),
		os.Symlink(filepath.Join(h.Workspace, "sub"), filepath.Join(h.Workspace, "in")),
	))
	for _, path := range []string{"sub/hidden.json", "in/hidden.json", "alias", "vault/key", "vault/absent", "out/key", "out/absent", "../outside/key", h.StateDir} {
		for _, argv := range [][]string{{"cat", path}, {"tail", path}, {"ls", path}, {"grep", "-r", ".", path}} {
			testenv.Want(t, run(h, argv...), "denied")
		}
		testenv.Want(t, h.Do("go_read_json", testenv.Args{"path": path}), "denied")
		testenv.Want(t, h.Do("go_read_sql", testenv.Args{"path": path}), "denied")
	}
	testenv.Want(t, run(h, "find", ".", "-newer", "../outside/key"), "denied", "access.read")
	wantOutput(t, h, "sub/open:open\n", "grep", "-R", ".")
	wantOutput(t, h, ".\n./alias\n./in\n./out\n./sub\n./sub/open\n", "find")
	wantOutput(t, h, "open\n", "cat", "in/open")
	wantOutput(t, h, "5\tsub\n", "du", "-sb", "sub")
	if text := run(h, "ls", "-laRF").Text; strings.Contains(text, "vault") || strings.Contains(text, "outside/") {
		t.Errorf("ls tells of what may not be read:\n%s", text)
	}
}

func TestAFIFONeverBlocks(t *testing.T) {
	h := start(t, "", map[string]string{"a": "text\n"})
	check(t, syscall.Mkfifo(filepath.Join(h.Workspace, "fifo"), 0o644))
	testenv.Want(t, run(h, "cat", "fifo"), "exit", "FIFO")
	testenv.Want(t, run(h, "grep", "x", "fifo"), "exit", "FIFO")
	testenv.Want(t, h.Do("go_read_json", `{"path": "fifo"}`), "failed", "FIFO")
	testenv.Want(t, h.Do("go_read_sql", `{"path": "fifo"}`), "failed", "FIFO")
	wantOutput(t, h, "a:text\n", "grep", "-r", "text")
}
