package testenv

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Process is a process as /proc showed it.
type Process struct {
	PID, Parent int
	// Born tells it from a later one with the same PID.
	Born   string
	Zombie bool
	// Pages is its resident size.
	Pages int
}

// ReadProcess reports whether the process exists.
func ReadProcess(pid int) (p Process, ok bool) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // empty if it has ended
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 22 {
		return p, false
	}
	p = Process{PID: pid, Born: fields[19], Zombie: fields[0] == "Z"}
	p.Parent, _ = strconv.Atoi(fields[1])
	p.Pages, _ = strconv.Atoi(fields[21])
	return p, true
}

// Argv holds one empty word once the process has ended.
func (p Process) Argv() []string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.PID))
	return strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
}

// Processes lists the processes whose command line holds marker, by PID.
func Processes(t testing.TB, marker string) []Process {
	t.Helper()
	needProc(t)
	return slices.DeleteFunc(allProcesses(), func(p Process) bool { return !strings.Contains(strings.Join(p.Argv(), " "), marker) })
}

// Descendants lists the processes below pid that run a program of that name.
func Descendants(t testing.TB, pid int, program string) []Process {
	t.Helper()
	needProc(t)
	return slices.DeleteFunc(Below(pid), func(p Process) bool { return filepath.Base(p.Argv()[0]) != program })
}

// Below lists the processes below pid. These are the only ones that a test may signal.
func Below(pid int) []Process {
	children := map[int][]Process{}
	for _, p := range allProcesses() {
		children[p.Parent] = append(children[p.Parent], p)
	}
	found := children[pid]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].PID]...)
	}
	return found
}

func needProc(t testing.TB) {
	t.Helper()
	if _, ok := ReadProcess(os.Getpid()); !ok {
		Skip(t, "there is no /proc to find processes in")
	}
}

func allProcesses() (all []Process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name()) // 0 names no process
		if p, ok := ReadProcess(pid); ok {
			all = append(all, p)
		}
	}
	slices.SortFunc(all, func(a, b Process) int { return a.PID - b.PID })
	return all
}

// Kill sends SIGKILL to the one descendant of pid that runs program.
func Kill(t testing.TB, pid int, program string) {
	t.Helper()
	found := Descendants(t, pid, program)
	if len(found) != 1 {
		t.Fatalf("want one %s below process %d, found %v", program, pid, found)
	}
	process, err := os.FindProcess(found[0].PID)
	if err == nil {
		err = process.Kill()
	}
	if err != nil {
		t.Fatal(err)
	}
}
