package main

import (
	"errors"
	"testing"
)

func TestLinesJudgeTheMedians(t *testing.T) {
	ms := func(values ...float64) *contender { return &contender{name: "peer", unit: "ms", values: values} }
	rate := func(values ...float64) *contender { return &contender{name: "peer", unit: "MB/s", values: values} }
	for want, got := range map[string]line{
		"| w | 3 | 2.00 ms | 90.0 ms | peer | 4.00 ms | 4.00 ms | 0.500 | ≤ 0.5 × | met |":            versus("w", ms(90, 1, 2), ms(4), 0.5),
		"| w | 1 | 2.10 ms | 2.10 ms | peer | 4.00 ms | 4.00 ms | 0.525 | ≤ 0.5 × | **missed** |":     versus("w", ms(2.1), ms(4), 0.5),
		"| w | 3 | 140 MB/s | 10.0 MB/s | peer | 100 MB/s | 100 MB/s | 1.40 | ≥ 1.5 × | **missed** |": versus("w", rate(10, 140, 900), rate(100), 1.5),
		"| w | 1 | 1234 MB/s | 1234 MB/s |  |  |  |  | ≥ 300 MB/s | met |":                            alone("w", rate(1234), 300),
		"| w | 1 | 1.00 ms | 1.00 ms | peer |  |  |  |  | not measured: no such file |":               versus("w", ms(1), ms().unless(errors.New("no such\nfile")), 1),
	} {
		if got.String() != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestRaceDropsTheWarmUpAndAFailedPeer(t *testing.T) {
	var taken float64
	ours := &contender{sample: func() (float64, error) { taken++; return taken, nil }}
	peer := timed("peer", func() error { return errors.New("broken") })
	s := &setup{effort: 1}
	if err := s.race(3, ours, peer); err != nil || ours.median() != 3 || peer.err == nil || len(peer.values) > 0 {
		t.Errorf("error %v, our values %v, the peer's error %v and values %v", err, ours.values, peer.err, peer.values)
	}
	if s.race(3, peer, ours) == nil {
		t.Error("a failure of the first contender did not fail the race")
	}
}

func TestACommandOutsideTheFullSandboxIsNoSample(t *testing.T) {
	if (data{Sandbox: []string{"landlock", "seccomp"}}).check("exec_run") == nil {
		t.Error("a weaker tier passed")
	}
}
