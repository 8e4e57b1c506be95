package containment

import (
	"bytes"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/skillhost/skillhost/internal/testenv"
)

// BenchmarkTrue compares a sandboxed true, from the Go API's call to its
// result with the audit log on, with a bare spawn and with bubblewrap. All
// three capture their output. It reports medians and their ratios.
func BenchmarkTrue(b *testing.B) {
	needFullTier(b)
	bwrap, program, root := testenv.Program(b, "bwrap"), testenv.Program(b, "true"), scratch(b)
	h, ws := start(b, baseConfig(b, root)), root+"/ws"
	spawn := func(argv ...string) func() {
		return func() {
			cmd := exec.Command(argv[0], argv[1:]...)
			cmd.Stdout, cmd.Stderr = new(bytes.Buffer), new(bytes.Buffer)
			must(b, cmd.Run())
		}
	}
	rivals := []func(){
		func() {
			if r := h.Call(b.Context(), "exec_run", []byte(`{"command":"true"}`)); !r.OK {
				b.Fatal(r.Text)
			}
		},
		spawn(program),
		spawn(bwrap, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", ws, ws, "--unshare-all", "--die-with-parent", "--new-session", program),
	}
	b.Run("warm", func(b *testing.B) { race(b, rivals, 1) })
	b.Run("back-to-back", func(b *testing.B) { race(b, rivals, 20) })
}

// race interleaves the rivals, and times each over a burst of calls that follows a pause.
func race(b *testing.B, rivals []func(), burst int) {
	times := make([][]time.Duration, len(rivals))
	for b.Loop() {
		for i, run := range rivals {
			time.Sleep(30 * time.Millisecond)
			began := time.Now()
			for range burst {
				run()
			}
			times[i] = append(times[i], time.Since(began)/time.Duration(burst))
		}
	}
	var medians []float64
	for i, name := range []string{"skillhost", "bare", "bwrap"} {
		slices.Sort(times[i])
		medians = append(medians, times[i][len(times[i])/2].Seconds()*1000)
		b.ReportMetric(medians[i], name+"-ms")
	}
	b.ReportMetric(medians[0]/medians[1], "x-bare")
	b.ReportMetric(medians[0]/medians[2], "x-bwrap")
	b.ReportMetric(0, "ns/op")
}
