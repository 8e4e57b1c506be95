package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Writer records one call. A call that takes no step leaves no record.
type Writer struct {
	journal *Journal
	header  Header
	file    *os.File
	names   []string
	// size is the record's length, and last where its last step starts.
	size, last int64
	steps      int
}

// Begin starts the record of a call.
func (j *Journal) Begin(id, summary string) *Writer {
	return &Writer{journal: j, header: Header{Version: Version, ID: id, Workspace: Path(j.workspace), Summary: summary}}
}

// Lost says why the call cannot be undone, or is empty if it can.
func (w *Writer) Lost() string { return w.header.Lost }

// TooLarge is the reason given for a call that is over the limit.
func (l Limits) TooLarge() string {
	return fmt.Sprintf("it is too large for the undo journal, which keeps at most %d MiB for one call", l.CallBytes>>20)
}

// Abandon gives up on undoing the call. The record stays, without steps, so
// that undo refuses rather than take back the call before it.
func (w *Writer) Abandon(reason string) error {
	w.header.Lost = reason
	if w.file == nil {
		return nil
	}
	if err := w.cut(0); err != nil {
		return err
	}
	return w.write(w.header, nil, 0)
}

// Add writes a step that is about to be taken, and the old content that it
// will destroy. After an error the step must not be taken.
func (w *Writer) Add(step Step, old io.Reader) error {
	if err := w.create(); err != nil {
		return err
	}
	if w.Lost() == "" && w.size+step.Saved() > w.journal.CallBytes {
		if err := w.Abandon(w.journal.TooLarge()); err != nil {
			return err
		}
	}
	if w.last = w.size; w.Lost() == "" {
		if err := w.write(step, old, step.Saved()); err != nil {
			return err
		}
	}
	w.steps++
	return nil
}

// Retract drops the step just added, because it could not be taken.
func (w *Writer) Retract() error {
	w.steps--
	return w.cut(w.last)
}

// Close ends the record, and makes room for it.
func (w *Writer) Close() {
	if w.file == nil {
		return
	}
	// Without this line the record is that of a killed call, which undo also takes.
	_ = w.write(Step{Op: done}, nil, 0)
	_ = w.file.Close()
	if w.steps == 0 {
		_ = os.Remove(w.file.Name())
		return
	}
	w.journal.prune(w.names)
}

func (w *Writer) create() error {
	if w.size > 0 {
		return nil
	}
	if w.file == nil {
		names, err := w.journal.names()
		if err != nil {
			return err
		}
		name := w.journal.nextName(names, w.header.ID)
		names = append(names, name)
		w.names = names
		if w.file, err = os.OpenFile(filepath.Join(w.journal.dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
			return err
		}
	}
	return w.write(w.header, nil, 0)
}

// write appends a line and n bytes of content, or nothing.
func (w *Writer) write(value any, content io.Reader, n int64) error {
	line, err := json.Marshal(value)
	if err == nil {
		_, err = w.file.Write(append(line, '\n'))
	}
	if err == nil && n > 0 {
		_, err = io.CopyN(w.file, content, n)
	}
	if err != nil {
		return errors.Join(err, w.cut(w.size))
	}
	w.size += int64(len(line)) + 1 + n
	return nil
}

func (w *Writer) cut(size int64) error {
	if err := w.file.Truncate(size); err != nil {
		return err
	}
	w.size = size
	_, err := w.file.Seek(size, io.SeekStart)
	return err
}
