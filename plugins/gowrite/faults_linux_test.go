package gowrite_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
	"github.com/skillhost/skillhost/internal/testenv/gnu"
)

func journalSize(site testenv.Site) (size int64) {
	records, _ := filepath.Glob(filepath.Join(site.StateDir, "undo", "*.undo"))
	for _, record := range records {
		if info, err := os.Stat(record); err == nil {
			size += info.Size()
		}
	}
	return size
}

// killWhen makes a call through the command line, and reports whether it was killed before it ended.
func killWhen(t *testing.T, site testenv.Site, tool string, in args, due func() bool) bool {
	cmd := exec.Command(filepath.Join(testenv.Bin(t), "skillhost"), "--config", site.ConfigPath, "call", tool, string(testenv.JSON(t, in)))
	must(t, cmd.Start())
	ended := make(chan struct{})
	go func() { _ = cmd.Wait(); close(ended) }()
	for !due() {
		select {
		case <-ended:
			return false
		case <-time.After(100 * time.Microsecond):
		}
	}
	_ = cmd.Process.Kill()
	<-ended
	return !cmd.ProcessState.Exited()
}

func TestKillAtAnyMomentLosesNothing(t *testing.T) {
	const count, size = 40, 50_000
	oldText, newText, f := strings.Repeat("o", size), strings.Repeat("n", size+1), files{}
	moves := "mv"
	for i := range count {
		f[fmt.Sprint("old/", i)], f[fmt.Sprint("new/", i)] = oldText, newText
		moves += fmt.Sprint(" new/", i)
	}
	site := testenv.NewSite(t, "")
	f.write(t, site.Workspace)
	gnu.FixTimes(t, site.Workspace)
	h, before := site.Start(t), gnu.Snapshot(t, site.Workspace)
	whole := func(mayBeGone bool) {
		for i := range count {
			got, err := os.ReadFile(filepath.Join(site.Workspace, fmt.Sprint("old/", i)))
			if string(got) != oldText && string(got) != newText && (!mayBeGone || !os.IsNotExist(err)) {
				t.Fatalf("old/%d holds %d bytes: %v", i, len(got), err)
			}
		}
	}
	rounds, _ := strconv.Atoi(os.Getenv("SKILLHOST_TEST_SEEDS"))
	random, kills := rand.New(rand.NewPCG(1, 2)), 0
	for round := range max(rounds, 8) {
		command := []string{"cp -r new/. old", "rm -r old", moves + " old", "rsync -a new/ old"}[round%4]
		at := 1 + random.Int64N(count*size*3/4)
		if killWhen(t, site, "go_write_run", line(command), func() bool { return journalSize(site) >= at }) {
			kills++
		}
		whole(round%4 == 1)
		if killWhen(t, site, "go_write_undo", args{}, func() bool { return journalSize(site) < at/2 }) {
			kills++
		}
		whole(round%4 == 1 || round%4 == 2)
		undoAll(t, h)
		wantTree(t, site.Workspace, before)
	}
	if t.Logf("%d kills", kills); kills == 0 {
		t.Error("no call was killed")
	}
}

func TestNextHostRemovesAKilledWritesTemporaryFile(t *testing.T) {
	site := testenv.NewSite(t, "")
	files{"huge": ""}.write(t, site.Workspace)
	must(t, os.Truncate(filepath.Join(site.Workspace, "huge"), 2<<30))
	temps := func() bool {
		found, _ := filepath.Glob(filepath.Join(site.Workspace, ".skillhost-*"))
		return len(found) > 0
	}
	if !killWhen(t, site, "go_write_run", line("cp huge copy"), temps) || !temps() {
		t.Fatal("the copy was not cut short")
	}
	// The killed host's plugin may hold the lock a moment longer.
	testenv.Eventually(t, "a new host has cleaned up", func() bool {
		h := site.Start(t)
		h.Explain(t.Context(), "go_write_undo", []byte("{}"))
		must(t, h.Close())
		return !temps()
	})
}

func TestFIFO(t *testing.T) {
	h := start(t, "", files{"dir/a": "a"})
	must(t, syscall.Mkfifo(filepath.Join(h.Workspace, "dir/pipe"), 0o644))
	testenv.Want(t, run(h, "cp dir/pipe copy"), host.Exit, "FIFO")
	testenv.Want(t, run(h, "cp dir/a dir/pipe"), host.Exit, "FIFO")
	testenv.Want(t, run(h, "rsync -a dir/ copy"), "", `skipping non-regular file "pipe"`)
	testenv.Want(t, h.Do("go_write_edit", args{"path": "dir/pipe", "old": "a", "new": "b"}), host.Failed, "FIFO")
	testenv.Want(t, run(h, "mv dir moved"), "")
	testenv.Want(t, run(h, "rm -r moved"), "", "undo does not make again")
	undoAll(t, h)
	wantContent(t, h, "dir/a", "a")
}

// withMounts runs the calling test again in a mount namespace, where it returns true.
func withMounts(t *testing.T) bool {
	const marker = "SKILLHOST_TEST_HAS_MOUNTS"
	if os.Getenv(marker) != "" {
		return true
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), marker+"=1", "SKILLHOST_TEST_BIN="+testenv.Bin(t))
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
	}
	if out, err := cmd.CombinedOutput(); cmd.ProcessState == nil {
		testenv.Skip(t, "no user namespaces: "+err.Error())
	} else if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

func smallDisk(t *testing.T, dir string) {
	must(t, os.MkdirAll(dir, 0o700))
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=1m,mode=700"); err != nil {
		testenv.Skip(t, "cannot mount a tmpfs: "+err.Error())
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
}

func TestFullWorkspaceLosesNothing(t *testing.T) {
	if !withMounts(t) {
		return
	}
	site := testenv.NewSite(t, "")
	smallDisk(t, site.Workspace)
	files{"a": "old", "big": strings.Repeat("x", 600<<10) + "end"}.write(t, site.Workspace)
	h, before := site.Start(t), gnu.Snapshot(t, site.Workspace)
	testenv.Want(t, h.Do("go_write_file", args{"path": "a", "content": strings.Repeat("n", 1<<20)}), host.Failed, "disk is full")
	testenv.Want(t, h.Do("go_write_edit", args{"path": "big", "old": "end", "new": "END"}), host.Failed, "disk is full")
	testenv.Want(t, run(h, "cp big a"), host.Failed, "disk is full")
	wantTree(t, site.Workspace, before)

	testenv.Want(t, run(h, "rm big"), "")
	files{"filler": strings.Repeat("x", 600<<10)}.write(t, site.Workspace)
	testenv.Want(t, h.Do("go_write_undo", "{}"), host.Failed, "disk is full", "called again")
	must(t, os.Remove(filepath.Join(site.Workspace, "filler")))
	undoAll(t, h)
	wantTree(t, site.Workspace, before)
}

func TestFullJournalRefusesTheCall(t *testing.T) {
	if !withMounts(t) {
		return
	}
	site := testenv.NewSite(t, "")
	smallDisk(t, filepath.Join(site.StateDir, "undo"))
	files{"big": strings.Repeat("x", 2<<20)}.write(t, site.Workspace)
	h, before := site.Start(t), gnu.Snapshot(t, site.Workspace)
	testenv.Want(t, run(h, "rm big"), host.Failed, "undo journal")
	testenv.Want(t, h.Do("go_write_file", args{"path": "big", "content": "small"}), host.Failed, "undo journal")
	wantTree(t, site.Workspace, before)
	h.Must("go_write_file", args{"path": "small", "content": "fits"})
}

func TestMoveBetweenFileSystems(t *testing.T) {
	if !withMounts(t) {
		return
	}
	site := testenv.NewSite(t, "")
	smallDisk(t, filepath.Join(site.Workspace, "disk"))
	files{"dir/a": "a", "dir/sub/tool": "#!/bin/sh\n", "dir/link": "-> a", "big": strings.Repeat("x", 2<<20), "disk/big": "old"}.write(t, site.Workspace)
	gnu.FixTimes(t, site.Workspace)
	h, before, dir := site.Start(t), gnu.Snapshot(t, site.Workspace), gnu.Snapshot(t, filepath.Join(site.Workspace, "dir"))
	testenv.Want(t, run(h, "mv big disk"), host.Failed, "disk is full")
	testenv.Want(t, run(h, "mv dir disk"), "", "Deleted: dir/")
	wantTree(t, filepath.Join(site.Workspace, "disk/dir"), dir)
	undoAll(t, h)
	wantTree(t, site.Workspace, before)
}
