package audit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Summary describes a log whose chain holds.
type Summary struct {
	Lines, Files int
	// Start is empty if the chain begins at the zero hash. If the oldest lines
	// are gone, it is the file where the chain now starts.
	Start string
	// Torn is set if the last line is incomplete: it is being written, or the
	// next writer will recover it.
	Torn bool
}

// BreakError is the first line at which the chain does not hold.
type BreakError struct {
	File   string // without its directory
	Line   int
	Reason string
}

func (e *BreakError) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Reason) }

// Verify checks the chain through all the files in dir, in flat memory. Hosts
// may append meanwhile. A broken chain is a [*BreakError].
func Verify(dir string) (Summary, error) {
	names, err := logFiles(dir)
	if err != nil {
		return Summary{}, err
	}
	var v verifier
	for _, name := range names {
		// An operator may be deleting old files. If one from the middle has gone,
		// the next file's first line shows it.
		if err := v.file(dir, name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return v.Summary, err
		}
	}
	if v.partial != nil && !v.Torn {
		return v.Summary, v.partial
	}
	return v.Summary, nil
}

type verifier struct {
	Summary
	last, lastWhole string
	// partial is the first line since lastWhole, which a recovered line must excuse.
	partial *BreakError
}

func (v *verifier) file(dir, name string) error {
	file, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	defer file.Close()
	v.Files++
	number := 0
	for current, err := range forward(file, position{file: name}) {
		if number++; errors.Is(err, errLongLine) {
			return &BreakError{name, number, err.Error()}
		} else if err != nil {
			return err
		}
		if err := v.line(current, number); err != nil {
			return err
		}
	}
	return nil
}

func (v *verifier) line(current line, number int) error {
	record, prev := parse(current.text), v.last
	v.Lines++
	v.last = hash(current.text)
	if record == nil {
		v.Torn = (v.partial == nil || v.Torn) && (!current.ended || cutShort(current.text))
		if v.partial == nil {
			v.partial = &BreakError{current.file, number, "the line is not an audit record"}
		}
		return nil
	}
	switch {
	case v.partial != nil && (record.Event != Recovered || record.Prev != prev):
		return v.partial
	case prev == "" && record.Prev != zeroHash, v.lastWhole == "" && record.LastWhole != "":
		v.Start = current.file
	case prev != "" && record.Prev != prev:
		return &BreakError{current.file, number, "prev is not the hash of the line before: one of the two was changed, or lines between them were removed"}
	case record.LastWhole != "" && record.LastWhole != v.lastWhole:
		return &BreakError{current.file, number, "lastWhole is not the hash of the last whole line: a line before the torn one was changed or removed"}
	}
	v.lastWhole, v.partial, v.Torn = v.last, nil, !current.ended
	return nil
}
