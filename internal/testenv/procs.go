package testenv

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Process is a running process.
type Process struct {
	PID, Parent int
	Argv        []string
}

// Processes lists the processes whose command line holds marker.
func Processes(t testing.TB, marker string) (found []Process) {
	t.Helper()
	for _, p := range allProcesses(t) {
		if strings.Contains(strings.Join(p.Argv, " "), marker) {
			found = append(found, p)
		}
	}
	return found
}

// Descendants lists the processes below pid that run a program of that name.
// These are the only ones that a test may signal.
func Descendants(t testing.TB, pid int, program string) (found []Process) {
	t.Helper()
	all := allProcesses(t)
	for _, p := range all {
		above := p.Parent
		for above != pid && above != 0 {
			above = all[above].Parent
		}
		if above == pid && filepath.Base(p.Argv[0]) == program {
			found = append(found, p)
		}
	}
	return found
}

func allProcesses(t testing.TB) map[int]Process {
	t.Helper()
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	if len(stats) == 0 {
		Skip(t, "there is no /proc to find processes in")
	}
	all := map[int]Process{}
	for _, path := range stats {
		stat, err := os.ReadFile(path)
		cmdline, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "cmdline"))
		if err != nil || len(cmdline) == 0 {
			continue // it has ended
		}
		p := Process{Argv: strings.Split(strings.TrimSuffix(string(cmdline), "\x00"), "\x00")}
		p.PID, _ = strconv.Atoi(filepath.Base(filepath.Dir(path)))
		p.Parent, _ = strconv.Atoi(string(bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])[1]))
		all[p.PID] = p
	}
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
