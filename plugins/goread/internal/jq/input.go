package jq

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/skillhost/skillhost/plugins/goread/internal/text"
)

// maxValueBytes bounds one value. JSON Lines may hold any number of them.
const maxValueBytes = 32 << 20

// input reads a file's values one at a time.
type input struct {
	file    io.ReaderAt
	limit   io.LimitedReader
	decoder *json.Decoder
	read    int
}

func (in *input) open(file io.ReaderAt) {
	in.file = file
	in.limit.R = in.text()
	in.decoder = json.NewDecoder(&in.limit)
	in.decoder.UseNumber()
}

func (in *input) text() io.Reader {
	return text.NewReader(io.NewSectionReader(in.file, 0, math.MaxInt64))
}

// Next returns a value or an error, as a gojq.Iter does.
func (in *input) Next() (any, bool) {
	var value any
	in.limit.N = maxValueBytes + 1
	err := in.decoder.Decode(&value)
	switch in.read++; {
	case err == nil:
		return value, true
	case in.limit.N == 0:
		return fmt.Errorf("value %d is over %d MiB; search the file with grep instead", in.read, maxValueBytes>>20), true
	case errors.Is(err, io.EOF) && in.read == 1:
		return errors.New("the file is empty, so it holds no JSON"), true
	case errors.Is(err, io.EOF):
		return nil, false
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("not valid JSON: the file ends in the middle of a value; see its end with tail"), true
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("not valid JSON at line %d: %w; comments, trailing commas, NaN and Infinity are not JSON, and cat shows any text", in.badLine(), err), true
	}
	return err, true
}

// badLine checks the failed value by itself, because a decoder's offsets skip the space between values.
func (in *input) badLine() int {
	at := in.decoder.InputOffset()
	rest, _ := io.ReadAll(in.decoder.Buffered())
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(rest, new(json.RawMessage))); ok {
		at += bad.Offset - 1
	}
	line, before := 1, bufio.NewReader(io.LimitReader(in.text(), at))
	for c, err := before.ReadByte(); err == nil; c, err = before.ReadByte() {
		if c == '\n' {
			line++
		}
	}
	return line
}
