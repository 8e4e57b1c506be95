package command

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"
)

// ErrFull tells a command that the page is full, and that it can stop.
var ErrFull = errors.New("the page is full")

// Page keeps one window of a command's output. A later page runs the command
// again and drops what came before, so nothing is stored between calls.
type Page struct {
	offset, skip int64
	size         int
	kept         []byte // one byte more than size shows that there is more
}

// NewPage keeps size bytes from offset on.
func NewPage(offset int64, size int) *Page {
	return &Page{offset: offset, skip: offset, size: max(size, utf8.UTFMax)}
}

// Skip passes over up to n bytes that come before the page, so that they need not be read.
func (p *Page) Skip(n int64) (skipped int64) {
	skipped = min(n, p.skip)
	p.skip -= skipped
	return skipped
}

// Write returns [ErrFull] once there is more than a page.
func (p *Page) Write(b []byte) (int, error) {
	rest := b[p.Skip(int64(len(b))):]
	p.kept = append(p.kept, rest[:min(len(rest), p.size+1-len(p.kept))]...)
	if len(p.kept) > p.size {
		return len(b), ErrFull
	}
	return len(b), nil
}

// Printf writes as fmt.Fprintf does.
func (p *Page) Printf(format string, args ...any) error {
	_, err := fmt.Fprintf(p, format, args...)
	return err
}

// Content returns the page, and the offset of the next or 0 if it is the last.
// It ends at a line where that leaves it half full, and else at a character.
func (p *Page) Content() (content []byte, next int64) {
	if len(p.kept) <= p.size {
		return p.kept, 0
	}
	end := bytes.LastIndexByte(p.kept[:p.size], '\n') + 1
	if end <= p.size/2 {
		for end = p.size; end > p.size-utf8.UTFMax+1 && !utf8.RuneStart(p.kept[end]); {
			end--
		}
	}
	return p.kept[:end], p.offset + int64(end)
}

// Seen is how many bytes the command has written, up to the end of the page.
func (p *Page) Seen() int64 { return p.offset - p.skip + int64(len(p.kept)) }
