package soak

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/skillhost/skillhost/internal/sandbox/wire"
)

// process is told from a later one with the same pid by when it was born.
type process struct {
	pid, parent int
	born        string
	zombie      bool
	pages       int // resident
}

func readProcess(pid int) (p process, ok bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if err != nil || len(fields) < 22 {
		return p, false
	}
	p = process{pid: pid, born: fields[19], zombie: fields[0] == "Z"}
	p.parent, _ = strconv.Atoi(fields[1])
	p.pages, _ = strconv.Atoi(fields[21])
	return p, true
}

// descendants lists the processes below this test, and no others.
func descendants() []process { return below(os.Getpid()) }

func below(ancestor int) []process {
	entries, _ := os.ReadDir("/proc")
	children := map[int][]process{}
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := readProcess(pid); ok {
				children[p.parent] = append(children[p.parent], p)
			}
		}
	}
	found := children[ancestor]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
	}
	return found
}

func (p process) exists() bool {
	now, ok := readProcess(p.pid)
	return ok && now.born == p.born
}

func (p process) running() bool {
	now, ok := readProcess(p.pid)
	return ok && now.born == p.born && !now.zombie
}

// role is "launcher", "supervisor", a plugin's skill, or a command's name.
func (p process) role() string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.pid))
	argv := strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
	switch argv[len(argv)-1] {
	case wire.RoleLauncher:
		return "launcher"
	case wire.RoleSupervisor:
		return "supervisor"
	}
	return strings.TrimPrefix(filepath.Base(argv[0]), "skillhost-")
}

// kill reports whether the process was still there, and returns once it has
// ended. The pidfd is opened before the check, so a reused pid is never hit.
func (p process) kill() bool {
	fd, err := unix.PidfdOpen(p.pid, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	if !p.exists() || unix.PidfdSendSignal(fd, unix.SIGKILL, nil, 0) != nil {
		return false
	}
	for {
		_, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(patience.Milliseconds()))
		if !errors.Is(err, unix.EINTR) {
			return true
		}
	}
}
