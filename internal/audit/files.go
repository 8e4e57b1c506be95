package audit

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const nameLayout = time.DateOnly + ".jsonl"

var errLongLine = fmt.Errorf("a line is longer than %d MiB, so no host wrote it", maxLine>>20)

func fileName(t time.Time) string { return t.UTC().Format(nameLayout) }

// logFiles returns the names of the log's files, oldest first.
func logFiles(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if _, err := time.Parse(nameLayout, entry.Name()); err == nil {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// position is a place in the log.
type position struct {
	file   string
	offset int64
}

// line is one line, without its newline. text is valid until the next line.
type line struct {
	position // of its first byte
	text     []byte
	ended    bool // it has its newline
}

func (l line) next() position {
	if l.ended {
		return position{l.file, l.offset + int64(len(l.text)) + 1}
	}
	return l.position
}

// forward yields a file's lines from a position on, then any error.
func forward(file io.ReaderAt, at position) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		scanner := bufio.NewScanner(io.NewSectionReader(file, at.offset, 1<<62))
		scanner.Buffer(nil, maxLine+1)
		scanner.Split(splitAfterNewline)
		for scanner.Scan() {
			text, ended := bytes.CutSuffix(scanner.Bytes(), []byte("\n"))
			current := line{at, text, ended}
			if at = current.next(); !yield(current, nil) {
				return
			}
		}
		if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(line{}, errLongLine)
		} else if err != nil {
			yield(line{}, err)
		}
	}
}

// splitAfterNewline differs from bufio.ScanLines in keeping every byte.
func splitAfterNewline(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexByte(data, '\n'); i >= 0 {
		return i + 1, data[:i+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// backward yields the lines of the named files, newest first, then any error.
// A file that has been deleted meanwhile has no lines.
func backward(dir string, names []string) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		for _, name := range slices.Backward(names) {
			more, err := backwardFile(dir, name, func(l line) bool { return yield(l, nil) })
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if err != nil {
				yield(line{}, fmt.Errorf("%s: %w", name, err))
			}
			if !more {
				return
			}
		}
	}
}

func backwardFile(dir, name string, visit func(line) bool) (more bool, err error) {
	file, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return false, err
	}
	defer file.Close()
	offset, err := file.Seek(0, io.SeekEnd)
	var unread []byte // the bytes from offset up to the last line visited
	for chunk := int64(4 << 10); err == nil && (offset > 0 || len(unread) > 0); {
		text, ended := bytes.CutSuffix(unread, []byte("\n"))
		start := bytes.LastIndexByte(text, '\n') + 1
		switch {
		case len(text)-start > maxLine:
			return false, errLongLine
		case start > 0 || offset == 0:
			if !visit(line{position{name, offset + int64(start)}, text[start:], ended}) {
				return false, nil
			}
			unread = unread[:start]
		default:
			earlier := make([]byte, min(chunk, offset), min(chunk, offset)+int64(len(unread)))
			offset -= int64(len(earlier))
			_, err = file.ReadAt(earlier, offset)
			unread, chunk = append(earlier, unread...), min(2*chunk, 256<<10)
		}
	}
	return err == nil, err
}
