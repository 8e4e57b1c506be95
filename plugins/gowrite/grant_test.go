package gowrite_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
	"github.com/skillhost/skillhost/internal/testenv/gnu"
	"github.com/skillhost/skillhost/plugins/gowrite/internal/journal"
)

func granted(t *testing.T) *testenv.Host {
	if runtime.GOOS == "linux" {
		testenv.NeedLayer(t, "landlock") // with mounts alone, a grant's directory is read-only
	}
	return start(t, `access {
  write   = ["../etc/one", "../etc/absent", "deploy/notes"]
  protect = ["deploy"]
}`, files{
		"a": "a\n", "dir/b": "b\n", "out": "-> ../outside", "deploy/notes": "old\n", "deploy/run": "run\n",
		"../etc/one": "old\n", "../etc/other": "other\n", "../outside/file": "SECRET\n",
	})
}

func TestAGrantOfOneFile(t *testing.T) {
	h := granted(t)
	etc := filepath.Join(h.Dir, "etc")
	before, workspace := gnu.Snapshot(t, etc), gnu.Snapshot(t, h.Workspace)
	for _, path := range []string{"../etc/one", "../etc/absent", "deploy/notes"} {
		h.Must("go_write_file", args{"path": path, "content": "new\n"})
		h.Must("go_write_edit", args{"path": path, "old": "new", "new": "newer"})
		wantContent(t, h, path, "newer\n")
		for _, command := range []string{"cp a ", "chmod 600 ", "rsync -a dir/b ", "mv a "} {
			testenv.Want(t, run(h, command+path), "")
		}
		wantContent(t, h, path, "a\n")
		undoAll(t, h)
		wantTree(t, etc, before)
		wantTree(t, h.Workspace, workspace)
	}
}

func TestAGrantOfOneFileGivesNothingMore(t *testing.T) {
	h := granted(t)
	etc := filepath.Join(h.Dir, "etc")
	before, workspace := gnu.Snapshot(t, etc), gnu.Snapshot(t, h.Workspace)
	for _, command := range []string{
		"cp a ../etc/other", "touch ../etc/new", "touch ../etc/.skillhost-A.tmp", "chmod 777 ../etc", "touch deploy/new", "rm ../etc/one", "mv ../etc/one b",
		"mv out ../etc/one", "mv out ../etc/absent", "cp -P out ../etc/one", "rsync -a out ../etc/absent", "mv out deploy/notes",
	} {
		if e := h.Explain(t.Context(), "go_write_run", testenv.JSON(t, line(command))); e.Decision != "deny" {
			t.Errorf("explain %s: %+v", command, e)
		}
		testenv.Want(t, run(h, command), host.Denied)
		wantTree(t, etc, before)
		wantTree(t, h.Workspace, workspace)
	}
}

func TestAGrantedDirectoryThatDoesNotExistYet(t *testing.T) {
	h := granted(t)
	h.Must("go_write_file", args{"path": "../etc/absent/sub/file", "content": "new\n"})
	wantContent(t, h, "../etc/absent/sub/file", "new\n")
	testenv.Want(t, h.Start(t).Do("go_write_undo", "{}"), "", "stays, empty")
	if left, err := os.ReadDir(filepath.Join(h.Dir, "etc", "absent")); err != nil || len(left) > 0 {
		t.Errorf("the directory holds %v: %v", left, err)
	}
}

func TestATemporaryFileBesideAGrantIsRemoved(t *testing.T) {
	h := granted(t)
	h.Must("go_write_file", args{"path": "a", "content": "starts the plugin"})
	etc := filepath.Join(h.Dir, "etc")
	before, temp := gnu.Snapshot(t, etc), filepath.Join(etc, ".skillhost-KILLED.tmp")
	testenv.WriteFile(t, temp, "half")
	must(t, journal.New(filepath.Join(h.StateDir, "undo"), h.Workspace, journal.DefaultLimits()).NoteTemp(temp))
	h.Must("go_write_file", args{"path": "a", "content": "cleans up"})
	wantTree(t, etc, before)
}
