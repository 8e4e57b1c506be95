package main

import (
	"bytes"
	"cmp"

	"github.com/skillhost/skillhost/host"
)

func streamedOutput(l *lab) ([]line, error) {
	if err := l.workIn(l.bigLog); err != nil {
		return nil, err
	}
	h, err := l.api()
	if err != nil {
		return nil, err
	}
	ours := &contender{unit: "MB/s", sample: func() (float64, error) {
		var got sink
		took, err := milliseconds(func() error {
			_, err := h.call("exec_run", command("cat", "log"), host.StreamOutput(&got, nil))
			return err
		})
		return float64(got.size) / 1000 / took, cmp.Or(err, got.check())
	}}
	err = l.race(5, ours)
	return []line{alone("Streamed output, 1 GiB, three secrets masked", ours, 300)}, err
}

// sink counts the log's bytes, and keeps what follows them.
type sink struct {
	size int
	last []byte
}

func (s *sink) Write(p []byte) (int, error) {
	s.last = append(s.last, p[min(len(p), max(0, logBytes-s.size)):]...)
	s.size += len(p)
	return len(p), nil
}

func (s *sink) check() error {
	masked := bytes.HasPrefix(s.last, []byte(needle)) && !bytes.Contains(s.last, []byte(secrets()["BENCH_TOKEN"]))
	return expect(masked, "after %d bytes, the last line is missing or its secret is not masked", s.size)
}
