package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// child is a program that answers lines with lines of JSON.
type child struct {
	pid    int
	stdin  io.Writer
	stdout *bufio.Reader
	stderr strings.Builder
	stop   func()
}

func (l *lab) start(argv ...string) (*child, error) {
	const patience = 5 * time.Second
	c, cmd := &child{}, exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = l.workspace, &c.stderr, patience
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c.pid, c.stdin, c.stdout = cmd.Process.Pid, stdin, bufio.NewReaderSize(stdout, 1<<16)
	c.stop = sync.OnceFunc(func() {
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
		_ = stdin.Close()
		_ = cmd.Wait() // its answers have been checked
	})
	l.closers = append(l.closers, c.stop)
	return c, nil
}

func (c *child) send(message []byte) error {
	_, err := c.stdin.Write(append(message, '\n'))
	return c.explain(err)
}

func (c *child) receive(into any) error {
	message, err := c.stdout.ReadBytes('\n')
	if err != nil {
		return c.explain(err)
	}
	return json.Unmarshal(message, into)
}

func (c *child) explain(err error) error {
	if err == nil {
		return nil
	}
	c.stop()
	return fmt.Errorf("%w: %s", err, c.stderr.String())
}

// The measures of memory in which a shared page counts once: all of it, and what no file backs.
const (
	pss          = "Pss"
	anonymousPSS = "Pss_Anon"
)

// familyMB measures a process and all below it.
func familyMB(pid int, measure string) float64 { return sumMB(family(pid), "smaps_rollup", measure) }

// peakMB adds up the highest resident size that each process has had. That is
// more than they ever held together: a shared page counts for each of them.
func peakMB(pids ...int) float64 { return sumMB(pids, "status", "VmHWM") }

func sumMB(pids []int, file, field string) (sum float64) {
	for _, pid := range pids {
		kB, _ := strconv.ParseFloat(fieldOf(fmt.Sprintf("/proc/%d/%s", pid, file), `(?m)^`+field+`:\s*(\d+)`), 64) // 0 if it has ended
		sum += kB * 1024 / 1e6
	}
	return sum
}

// family lists a process and its descendants.
func family(pid int) []int {
	pids := []int{pid}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list) // empty if the thread has ended
		for word := range strings.FieldsSeq(string(children)) {
			if id, err := strconv.Atoi(word); err == nil {
				pids = append(pids, family(id)...)
			}
		}
	}
	return pids
}

func runs(pid int, program string) bool {
	return filepath.Base(fieldOf(fmt.Sprintf("/proc/%d/cmdline", pid), `([^\x00]*)`)) == program
}
