package gowrite_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
	"github.com/skillhost/skillhost/internal/testenv/gnu"
)

func TestUndoByIDAfterARestart(t *testing.T) {
	h := start(t, "", files{"tree/a": "a", "tree/sub/tool": "#!/bin/sh\n", "tree/link": "-> /nowhere", "tree/\xff\n%41": "odd", "tree/sealed": "s"})
	must(t, os.Chmod(filepath.Join(h.Workspace, "tree/sealed"), 0))
	before := gnu.Snapshot(t, filepath.Join(h.Workspace, "tree"))
	removal := testenv.Want(t, run(h, "rm -r tree"), "")
	h.Must("go_write_file", args{"path": "other", "content": "stays"})
	must(t, h.Close())

	h = h.Start(t)
	testenv.Want(t, h.Do("go_write_undo", args{"id": removal.ID}), "", "rm -r tree", "Created: tree/")
	wantTree(t, filepath.Join(h.Workspace, "tree"), before)
	wantContent(t, h, "other", "stays")
	testenv.Want(t, h.Do("go_write_undo", args{"id": removal.ID}), host.NotFound, "undone already")
	testenv.Want(t, h.Do("go_write_undo", args{"id": "../../audit"}), host.NotFound)
}

func TestUndoRefusesIfFilesHaveChanged(t *testing.T) {
	h := start(t, "", nil)
	for _, c := range []struct{ command, changed string }{
		{"cp dir/a b", "b"}, {"cp -r dir copy", "copy/a"}, {"cp -r dir copy", "copy/added"}, {"mkdir new", "new/added"},
		{"rm b dir/a", "b"}, {"rm -r dir", "dir/other"}, {"mv b c", "c"}, {"mv b c", "b"}, {"mv dir moved", "moved/a"}, {"chmod 600 b", "b"},
	} {
		gnu.Empty(t, h.Workspace)
		files{"dir/a": "aaa", "b": "bbb"}.write(t, h.Workspace)
		gnu.FixTimes(t, h.Workspace)
		testenv.Want(t, run(h, c.command), "")
		files{c.changed: "new"}.write(t, h.Workspace)
		now := gnu.Snapshot(t, h.Workspace)
		testenv.Want(t, h.Do("go_write_undo", "{}"), host.Failed, "changed since", c.command)
		wantTree(t, h.Workspace, now)
	}
}

func TestUndoRefusesIfTheDirectoryIsGone(t *testing.T) {
	h := start(t, "", files{"dir/a": "a", "b": "b"})
	removal := run(h, "rm dir/a b")
	run(h, "rm -d dir")
	testenv.Want(t, h.Do("go_write_undo", args{"id": removal.ID}), host.Failed, "changed since", "No files changed")
}

func TestWorkspacesThatShareAJournalStayApart(t *testing.T) {
	h := start(t, "", files{"../second/": ""})
	written := h.Must("go_write_file", args{"path": "a", "content": "a"})
	config, err := host.LoadConfig(h.ConfigPath)
	must(t, err)
	config.Workspace = filepath.Join(h.Dir, "second")
	other, err := host.New(t.Context(), config)
	must(t, err)
	defer other.Close()
	for _, in := range []args{{}, {"id": written.ID}} {
		testenv.Want(t, other.Call(t.Context(), "go_write_undo", testenv.JSON(t, in)), host.NotFound)
	}
	wantContent(t, h, "a", "a")
}

func TestCallTooLargeToJournalSaysSo(t *testing.T) {
	h := start(t, "", files{"huge": ""})
	must(t, os.Truncate(filepath.Join(h.Workspace, "huge"), 257<<20))
	earlier := h.Must("go_write_file", args{"path": "a", "content": "a"})
	if e := h.Explain(t.Context(), "go_write_run", testenv.JSON(t, line("rm huge"))); len(e.Warnings) != 1 {
		t.Errorf("explain gives no warning: %+v", e)
	}
	testenv.Want(t, run(h, "rm huge"), "", "Deleted: huge", "warning: this call cannot be undone", "256 MiB")
	testenv.Want(t, h.Do("go_write_undo", "{}"), host.Failed, "too large", earlier.ID)
	h.Must("go_write_undo", args{"id": earlier.ID})
}
