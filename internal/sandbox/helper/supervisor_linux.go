package helper

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/skillhost/skillhost/internal/sandbox/confine"
	"github.com/skillhost/skillhost/internal/sandbox/wire"
)

// termGrace is how long the rest of a tree may take over SIGTERM once its main process has ended.
const termGrace = 2 * time.Second

var errStale = errors.New("a mount was lost")

// supervisor runs one command and then ends.
type supervisor struct {
	host *wire.Conn
	plan wire.Plan
	pid  int // the command's
	// lastSignal is the last that the whole tree was sent.
	lastSignal atomic.Int32
	// forks is at least the number of processes in the tree, less one.
	forks int

	mu   sync.Mutex
	exit wire.Exit
}

func supervise(host *wire.Conn) error {
	name := []byte("skillhost-super\x00") // ps would show "exe"
	_, _, _ = unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_NAME, uintptr(unsafe.Pointer(&name[0])), 0)
	var order wire.Order
	files, err := host.Receive(&order)
	if err != nil || order.Plan == nil {
		return nil // the host no longer needs this one
	}
	s := &supervisor{host: host, plan: *order.Plan}
	if err := onSpareThread(func() error { return s.prepareAndStart(files) }); err != nil {
		report := wire.Failed(err)
		report.Stale = errors.Is(err, errStale)
		_ = host.Send(report) // unheard if the host has gone
		return nil
	}
	go s.obey()
	if l := s.plan.Limits; l.MemoryMB > 0 || l.Processes > 0 || l.CPUSeconds > 0 {
		go s.watchLimits()
	}
	exit := s.wait()
	_ = host.Send(wire.Report{Exit: &exit})
	return nil
}

// prepareAndStart confines the calling thread, waits to be told what to run,
// and forks it. The supervisor's other threads stay outside the confinement.
func (s *supervisor) prepareAndStart(network []*os.File) error {
	if err := s.prepare(network); err != nil {
		return err
	}
	view := confine.Survey(s.plan.Mounts)
	if err := s.host.Send(wire.Report{}); err != nil {
		return err
	}
	var order wire.Order
	files, err := s.host.Receive(&order)
	if err != nil {
		return err
	}
	defer wire.CloseAll(files)
	if order.Start == nil || !view.Intact() {
		return errStale
	}
	if err := s.start(*order.Start, files); err != nil {
		return err
	}
	_ = s.host.Send(wire.Report{}) // if the host has gone, obey ends the command
	return nil
}

func (s *supervisor) prepare(network []*os.File) error {
	defer wire.CloseAll(network)
	for _, namespace := range network {
		if err := joinNetwork(namespace); err != nil {
			return err
		}
	}
	if err := setRlimits(s.plan.Limits); err != nil {
		return err
	}
	calls, err := confine.Thread(s.plan)
	if calls != nil {
		go s.mediate(calls)
	}
	return err
}

func (s *supervisor) start(start wire.Start, files []*os.File) (err error) {
	// In a new session there is no terminal to prompt on or to type into.
	attr := &syscall.ProcAttr{Dir: start.Dir, Env: start.Env, Sys: &syscall.SysProcAttr{Setsid: true}}
	for _, f := range files {
		attr.Files = append(attr.Files, f.Fd())
	}
	if s.pid, err = syscall.ForkExec(start.Path, start.Argv, attr); err == nil {
		return nil
	}
	if dirErr := unix.Chdir(start.Dir); start.Dir != "" && dirErr != nil {
		return &os.PathError{Op: "enter", Path: start.Dir, Err: dirErr}
	}
	return &os.PathError{Op: "run", Path: start.Path, Err: err}
}

// obey passes the host's signals on, and kills the tree when the host has gone.
func (s *supervisor) obey() {
	for {
		var order wire.Order
		if _, err := s.host.Receive(&order); err != nil {
			s.signal(unix.SIGKILL)
			return
		}
		s.signal(order.Signal)
	}
}

func (s *supervisor) signal(signal unix.Signal) {
	s.lastSignal.Store(int32(signal))
	signalDescendants(signal)
}

// wait returns when the command has ended and its whole tree is gone.
func (s *supervisor) wait() wire.Exit {
	var status unix.WaitStatus
	for {
		if pid, err := unix.Wait4(-1, &status, unix.WALL, nil); pid == s.pid || errors.Is(err, unix.ECHILD) {
			break
		}
	}
	for end := time.Now().Add(termGrace); s.lastSignal.Load() == int32(unix.SIGTERM) && reapEnded() && time.Now().Before(end); {
		time.Sleep(2 * time.Millisecond)
	}
	if reapEnded() {
		_ = unix.Kill(-s.pid, unix.SIGKILL) // the group in one step, which no fork outruns
		killDescendants()
	}
	return s.outcome(status)
}

func (s *supervisor) outcome(status unix.WaitStatus) wire.Exit {
	s.mu.Lock()
	defer s.mu.Unlock()
	exit := s.exit
	if exit.Code = status.ExitStatus(); status.Signaled() {
		exit.Signal = status.Signal()
	}
	// A shell reports its child's signal as 128 plus the number.
	if s.plan.Limits.FileMB > 0 && (exit.Signal == unix.SIGXFSZ || exit.Code == 128+int(unix.SIGXFSZ)) {
		exit.Limit = wire.LimitFile
	}
	if exit.Code == 0 {
		exit.Limit = "" // it finished before the kill arrived
	}
	return exit
}
