//go:build linux

package goread_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillhost/skillhost/internal/testenv"
)

// BenchmarkGoSource takes turns with a peer on Go's own source tree, and reports the medians.
func BenchmarkGoSource(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	check(b, err)
	src, err := filepath.EvalSymlinks(filepath.Join(strings.TrimSpace(string(root)), "src"))
	check(b, err)
	h := start(b, fmt.Sprintf("access {\nread = [%q]\n}\n", src), nil)
	for _, c := range [][3]string{
		{"find", "find . -name *_amd64.s", "find . -name *_amd64.s"},
		{"grep", "grep -rn ErrShortWrite .", "rg -uu -n ErrShortWrite ."},
		{"grep-common-letters", "grep -rn internationalize .", "rg -uu -n internationalize ."},
		{"grep-i", "grep -rni errshortwrite .", "rg -uu -ni errshortwrite ."},
		{"grep-E", `grep -rnE func.*(Marshal|Encode)JSON .`, `rg -uu -n func.*(Marshal|Encode)JSON .`},
	} {
		b.Run(c[0], func(b *testing.B) {
			argv, peer := strings.Fields(c[1]), strings.Fields(c[2])
			program := testenv.Program(b, peer[0])
			var ours, theirs []time.Duration
			for b.Loop() {
				began := time.Now()
				r := h.Do("go_read_run", testenv.Args{"command": argv[0], "argv": argv[1:], "cwd": src})
				between := time.Now()
				cmd := exec.Command(program, peer[1:]...)
				cmd.Dir = src
				want, _ := cmd.Output() // grep may find nothing
				ours, theirs = append(ours, between.Sub(began)), append(theirs, time.Since(between))
				if got := testenv.Data[page](b, r); got.Truncated || len(got.Stdout) != len(want) {
					b.Fatalf("printed %d bytes, and %s %d", len(got.Stdout), peer[0], len(want))
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(ours), "ms")
			b.ReportMetric(median(theirs), "peer-ms")
			b.ReportMetric(median(ours)/median(theirs), "ratio")
		})
	}
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

// BenchmarkLargeFile reads a log of 1 GiB, and reports the plugin's peak memory.
func BenchmarkLargeFile(b *testing.B) {
	h := start(b, "", map[string]string{"small": strings.Repeat("fifteen letters\n", 256)})
	file, err := os.Create(filepath.Join(h.Workspace, "log"))
	check(b, err)
	block := bytes.Repeat([]byte("2020-03-04 05:06:07 info the request was served in good time...\n"), 1<<14)
	for range 1 << 10 {
		_, err = file.Write(block)
		check(b, err)
	}
	_, err = file.WriteString("the needle\n")
	check(b, errors.Join(err, file.Close()))
	for _, argv := range [][]string{{"tail", "log"}, {"grep", "-n", "needle", "log"}} {
		b.Run(argv[0], func(b *testing.B) {
			for b.Loop() {
				testenv.Want(b, run(h, argv...), "", "the needle")
			}
			b.ReportMetric(peakMegabytes(b), "peak-MB")
		})
	}
	b.Run("cat-4KB", func(b *testing.B) {
		for b.Loop() {
			testenv.Want(b, run(h, "cat", "small"), "")
		}
	})
}

// peakMegabytes returns the go-read plugin's peak resident size.
func peakMegabytes(b *testing.B) (peak float64) {
	for _, plugin := range testenv.Descendants(b, os.Getpid(), "skillhost-go-read") {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", plugin.PID))
		check(b, err)
		_, after, _ := strings.Cut(string(status), "VmHWM:")
		var kilobytes float64
		_, err = fmt.Sscan(after, &kilobytes)
		check(b, err)
		peak = max(peak, kilobytes*1024/1e6)
	}
	return peak
}
