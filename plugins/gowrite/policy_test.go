package gowrite_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
	"github.com/skillhost/skillhost/internal/testenv/gnu"
)

const guardedConfig = `access {
  read    = ["../docs"]
  protect = ["ops/deploy", "later/key"]
  hide    = ["conf/.env"]
}
rule "keep-logs" {
  command  = "rm"
  args     = ["*.log"]
  decision = "deny"
}`

func guarded(t *testing.T) *testenv.Host {
	return start(t, guardedConfig, files{
		"a": "a\n", "x.log": "", "conf/.env": "SECRET\n", "conf/app": "app\n", "ops/deploy/run": "deploy\n", "ops/readme": "r\n",
		"evil/hooks/pre-commit": "#!/bin/sh\n", "evil/key": "k", "to-evil": "-> evil", "out": "-> ../outside", "out-file": "-> ../outside/file",
		"to-secret": "-> conf/.env", "out-dangling": "-> ../outside/new", "tree/out": "-> ../../outside/file", "tree/a": "a\n", "src/out": "x",
		"../outside/file": "SECRET\n", "../ws-other/file": "SECRET\n", "../docs/guide": "guide\n",
	})
}

func TestRefusedCallsChangeNothing(t *testing.T) {
	h := guarded(t)
	before, outside := gnu.Snapshot(t, h.Workspace), gnu.Snapshot(t, filepath.Join(h.Dir, "outside"))
	refused := func(tool string, in args) {
		t.Helper()
		if e := h.Explain(t.Context(), tool, testenv.JSON(t, in)); e.Decision != "deny" {
			t.Errorf("explain %v: %+v", in, e)
		}
		if r := h.Do(tool, in); r.OK || r.Error.Code != host.Denied || strings.Contains(r.Text, "SECRET") {
			t.Errorf("%v: %s", in, r.Text)
		}
		wantTree(t, h.Workspace, before)
		wantTree(t, filepath.Join(h.Dir, "outside"), outside)
	}
	for text := range strings.SplitSeq(`touch new ../file; touch ../ws-other/file; touch out/new; touch out-dangling; mkdir -p out/a/b; mkdir -p new/../../x
		cp ../outside/file b; cp out-file b; cp a out-file; cp a out; cp -rL tree copy; cp -r src/. tree; cp conf/.env b; cp to-secret b; cp a conf/.env
		cp a ../docs; mv ../docs/guide .; rm ../docs/guide; chmod 600 out-file; chmod -R 700 ops; rm -r ops; rm -r a conf; rm -r ../ws; rm -r ../ws/..
		mv conf moved; mv ops moved; mv conf/.env b; mv a ops/deploy; mv ../ws ../ws2; mv a out/
		mv evil .git; cp -r evil .git; rsync -a evil/ .git; mv to-evil .git; cp -P to-evil .git; cp a .git; mkdir -p .git/hooks; cp -r evil later; mv to-evil later
		rsync -a a out/; rsync -a out/ copy; rsync -an a out/; rsync -a a host:dir; rsync -a rsync://host/m .; rsync -a --delete evil/ tree; rsync -ae ssh a b
		chmod u+s a; chmod 2755 a; mkdir -m g+s new; rm x.log; touch ../state/undo/x; cp ../state/undo/lock b; touch ../config.hcl`, "\n") {
		for command := range strings.SplitSeq(text, ";") {
			refused("go_write_run", line(command))
		}
	}
	for _, path := range []string{"../file", "out-file", "out-dangling", "conf/.env", "to-secret", "ops/deploy/new/file", ".git/hooks/pre-commit", ".git/config", ".git"} {
		refused("go_write_file", args{"path": path, "content": "x"})
		refused("go_write_edit", args{"path": path, "old": "SEC", "new": "x"})
	}
	refused("go_write_create_next_app", args{"path": "out/app"})
}

func TestCopyLeavesOutWhatIsHidden(t *testing.T) {
	h := guarded(t)
	for _, command := range []string{"cp -r conf copy", "rsync -a conf/ copy"} {
		testenv.Want(t, run(h, command), "", "Created: copy/, copy/app\n", `"conf/.env" was left out`)
		undoAll(t, h)
	}
}

func TestWhatThePolicyAllowsWorks(t *testing.T) {
	h := guarded(t)
	for _, command := range []string{
		"cp ../docs/guide .", "cp -r ops/deploy mine", "rm out out-file to-secret", "rsync -a src/ tree", "mkdir .git", "rm -r .git",
		"rsync -a --exclude hooks evil/ .git", "mkdir -p " + h.Workspace + "/abs/dir",
	} {
		testenv.Want(t, run(h, command), "")
	}
	wantContent(t, h, "../outside/file", "SECRET\n")
}

func TestAnotherGrantAndAnAliasOfTheWorkspace(t *testing.T) {
	h := start(t, `access { write = ["../scratch"] }`, files{"é t/a": "a\n", "../scratch/": "", "../alias": "-> ws"})
	h.Must("go_write_edit", args{"path": filepath.Join(h.Dir, "alias", "é t", "a"), "old": "a", "new": "b"})
	r := h.Must("go_write_run", args{"command": "mv", "argv": []string{"a", "../../scratch"}, "cwd": "é t"})
	testenv.Want(t, r, "", "Created: "+h.Dir+"/scratch/a", "Deleted: é t/a")
	testenv.Want(t, run(h, "rm -r ../scratch"), host.Denied, "granted path")
	undoAll(t, h)
	wantContent(t, h, "é t/a", "a\n")
}

func TestNothingChangesThroughAHardLink(t *testing.T) {
	h := start(t, "", files{"a": "new\n", "../outside/file": "old\n"})
	outside, link := filepath.Join(h.Dir, "outside"), filepath.Join(h.Workspace, "link")
	before := gnu.Snapshot(t, outside)
	for _, command := range []string{"chmod 777 link", "touch -d 2001-01-01 link", "cp a link", "rsync -a a link", "rm link"} {
		must(t, os.RemoveAll(link))
		must(t, os.Link(filepath.Join(outside, "file"), link))
		testenv.Want(t, run(h, command), "", "link")
		wantTree(t, outside, before)
		h.Must("go_write_undo", "{}")
		wantContent(t, h, "link", "old\n")
	}
}

func TestCopiesNeverGetSetuid(t *testing.T) {
	h := start(t, "", files{"tool": "#!/bin/sh\n"})
	must(t, os.Chmod(filepath.Join(h.Workspace, "tool"), 0o755|os.ModeSetuid|os.ModeSetgid))
	testenv.Want(t, run(h, "cp -a tool one"), "")
	testenv.Want(t, run(h, "rsync -a tool two"), "")
	h.Must("go_write_edit", args{"path": "tool", "old": "sh", "new": "bash"})
	for name, state := range gnu.Snapshot(t, h.Workspace) {
		if name != "." && !strings.HasPrefix(state, "-rwxr-xr-x") {
			t.Errorf("%s is %s", name, state)
		}
	}
}

func TestUndoIsHeldToThePolicy(t *testing.T) {
	h := start(t, "", files{"deploy/run": "old\n"})
	h.Must("go_write_file", args{"path": "deploy/run", "content": "new\n"})
	config, err := os.ReadFile(h.ConfigPath)
	must(t, err)
	testenv.WriteFile(t, h.ConfigPath, string(config)+`access { protect = ["deploy"] }`+"\n")
	stricter := h.Start(t)
	if e := stricter.Explain(t.Context(), "go_write_undo", []byte("{}")); e.Decision != "deny" {
		t.Errorf("explain: %+v", e)
	}
	testenv.Want(t, stricter.Do("go_write_undo", "{}"), host.Denied, "access.protect")
	wantContent(t, h, "deploy/run", "new\n")
}

func TestALinkSwappedInDuringCallsLeadsNowhere(t *testing.T) {
	h := start(t, "", files{"dir/file": "inside\n", "spare": "-> ../outside", "../outside/file": "SECRET\n"})
	before := gnu.Snapshot(t, filepath.Join(h.Dir, "outside"))
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			for _, move := range [][2]string{{"dir", "aside"}, {"spare", "dir"}, {"dir", "spare"}, {"aside", "dir"}} {
				_ = os.Rename(filepath.Join(h.Workspace, move[0]), filepath.Join(h.Workspace, move[1]))
			}
			select {
			case <-stop:
				return
			default:
			}
		}
	}()
	for range 60 {
		run(h, "chmod 600 dir/file")
		run(h, "touch dir/new")
		if run(h, "cp dir/file copy").OK {
			wantContent(t, h, "copy", "inside\n")
		}
	}
	close(stop)
	<-stopped
	wantTree(t, filepath.Join(h.Dir, "outside"), before)
}
