// Package output keeps what calls print, in bounded memory: the two ends of
// each stream for the result, and the newest part of both for paging.
package output

import "sync"

// Keep is how much of its newest output a call retains. It is over the default
// output cap, so all of a foreground command can be paged.
const Keep = 12 << 20

// Log is a call's stdout and stderr in the order of their arrival, addressed by
// byte offset. It is safe for concurrent use.
type Log struct {
	mu    sync.Mutex
	ring  ring
	grown chan struct{}
}

// Append adds to the log, and drops the oldest bytes past Keep.
func (l *Log) Append(p []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ring.write(p, Keep)
	if l.grown != nil {
		close(l.grown)
		l.grown = nil
	}
}

// Grown returns a channel that closes at the next Append.
func (l *Log) Grown() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.grown == nil {
		l.grown = make(chan struct{})
	}
	return l.grown
}

// Size is the number of bytes ever appended.
func (l *Log) Size() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ring.total
}

// Page is a piece of a log.
type Page struct {
	Data []byte
	// Dropped counts the bytes that were asked for but are no longer kept.
	Dropped int64
	// Next is the offset after Data, and Size that of the log's end.
	Next, Size int64
}

// Read returns up to limit bytes from offset; a negative offset counts from the
// end. A character is never split between two pages. One that is unfinished at
// the end of the log waits for its rest, unless the log is final.
func (l *Log) Read(offset int64, limit int, final bool) Page {
	l.mu.Lock()
	defer l.mu.Unlock()
	size := l.ring.total
	fromEnd := offset < 0
	if fromEnd {
		offset = max(0, size+offset)
	}
	offset = min(offset, size)
	start := max(offset, l.ring.oldest())
	end := min(size, start+int64(limit))
	data := l.ring.read(start, end)
	if end < size || !final {
		data = wholeEnd(data)
	}
	next := start + int64(len(data))
	if fromEnd || start > offset {
		data = wholeStart(data)
	}
	return Page{Data: data, Dropped: start - offset, Next: next, Size: size}
}
