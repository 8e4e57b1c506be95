//go:build unix && !linux

package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// tree is a process group. A descendant that calls setsid leaves it.
type tree struct {
	group  int
	closed atomic.Bool
	// watchdog kills the group once lifeline closes, as it does when this process is killed.
	watchdog *exec.Cmd
	lifeline *os.File
}

func newTree(cmd *exec.Cmd) (*tree, error) {
	waiting, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer waiting.Close()
	t := &tree{lifeline: lifeline, watchdog: exec.Command("/bin/sh", "-c", `read group || exit; read end; kill -KILL "-$group"`)}
	t.watchdog.Stdin, t.watchdog.Env = waiting, []string{}
	t.watchdog.SysProcAttr, cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}, &syscall.SysProcAttr{Setsid: true}
	if err = t.watchdog.Start(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.close()
		return nil, err
	}
	t.group = cmd.Process.Pid
	_, _ = fmt.Fprintln(lifeline, t.group) // a new pipe has room
	return t, nil
}

func (t *tree) signal(kill bool) {
	signal := syscall.SIGTERM
	if kill {
		signal = syscall.SIGKILL
	}
	if !t.closed.Load() {
		_ = syscall.Kill(-t.group, signal) // fails only if the group is empty
	}
}

// close kills what is left of the group.
func (t *tree) close() {
	t.closed.Store(true)
	t.lifeline.Close()
	_ = t.watchdog.Wait() // its kill fails if the group is empty
}

func signalOf(state *os.ProcessState) string {
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return unix.SignalName(status.Signal())
	}
	return ""
}
