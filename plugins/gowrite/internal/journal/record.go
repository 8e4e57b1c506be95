package journal

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNoRecord means that the workspace has no such call to undo.
var ErrNoRecord = errors.New("no such record")

// Record is one call, read back.
type Record struct {
	Header
	Steps []Step
	// Done is false if the call, or an undo of it, was cut short. Its last
	// step may then be in force or not.
	Done bool

	file *os.File
	// end is where the last whole step ends.
	end int64
}

// Open returns the record of a call in this workspace, or the latest if id is empty.
func (j *Journal) Open(id string) (*Record, error) {
	return j.newest(func(name string) bool { return id == "" || strings.HasSuffix(name, "-"+tag(id)+suffix) })
}

// Before returns the id of the call before r in this workspace, or "".
func (j *Journal) Before(r *Record) string {
	earlier, err := j.newest(func(name string) bool { return name < filepath.Base(r.file.Name()) })
	if err != nil {
		return ""
	}
	defer earlier.Close()
	return earlier.ID
}

func (j *Journal) newest(wanted func(name string) bool) (*Record, error) {
	names, err := j.names()
	if err != nil {
		return nil, err
	}
	own := "-" + tag(j.workspace) + "-"
	for _, name := range slices.Backward(names) {
		if !strings.Contains(name, own) || !wanted(name) {
			continue
		}
		// A call that was killed before its first step changed nothing.
		if r, err := read(filepath.Join(j.dir, name)); !errors.Is(err, ErrNoRecord) {
			return r, err
		}
	}
	return nil, ErrNoRecord
}

func read(path string) (*Record, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	r := &Record{file: file}
	if err = r.parse(); err == nil && len(r.Steps) == 0 && r.Lost == "" {
		err = ErrNoRecord
	}
	if err != nil {
		r.Close()
		return nil, fmt.Errorf("the undo record %s cannot be read: %w", path, err)
	}
	return r, nil
}

// parse ignores a last line, or last content, that was only partly written.
func (r *Record) parse() error {
	lines := bufio.NewReader(r.file)
	n, err := readLine(lines, &r.Header)
	if err == nil && (r.Version < 1 || r.Version > Version) {
		return fmt.Errorf("it has format %d, and this release reads up to %d; use the release that wrote it", r.Version, Version)
	}
	for r.end = n; err == nil && !r.Done; {
		err = r.readStep(lines)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (r *Record) readStep(lines *bufio.Reader) error {
	step := Step{start: r.end}
	n, err := readLine(lines, &step)
	if r.Done = err == nil && step.Op == done; err != nil || r.Done {
		return err
	}
	if !slices.Contains([]Op{Put, Attr, Move}, step.Op) {
		return fmt.Errorf("it has the unknown step %q", step.Op)
	}
	if _, err := lines.Discard(int(step.Saved())); err != nil {
		return err
	}
	step.content = step.start + n
	r.Steps, r.end = append(r.Steps, step), step.content+step.Saved()
	return nil
}

func readLine(lines *bufio.Reader, value any) (int64, error) {
	line, err := lines.ReadBytes('\n')
	if err != nil {
		return 0, err
	}
	return int64(len(line)), json.Unmarshal(line, value)
}

// Content returns the old content that was saved with a step.
func (r *Record) Content(step Step) io.Reader {
	return io.NewSectionReader(r.file, step.content, step.Saved())
}

// Reopen marks the record as cut short, before its first step is taken back.
func (r *Record) Reopen() error {
	r.Done = false
	return r.file.Truncate(r.end)
}

// Pop drops the last step, which has been taken back. With the first goes the record.
func (r *Record) Pop() error {
	last := len(r.Steps) - 1
	r.Steps, r.end = r.Steps[:last], r.Steps[last].start
	if last > 0 {
		return r.Reopen()
	}
	r.Close()
	return os.Remove(r.file.Name())
}

// Close releases the record's file.
func (r *Record) Close() { _ = r.file.Close() }
