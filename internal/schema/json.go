package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

const (
	maxBytes = 16 << 20
	maxDepth = 64
)

// decode parses one JSON value within the limits. Its errors complete the
// sentence "the input is ...", and never quote the input.
func decode(raw []byte) (any, error) {
	raw = trimBOM(raw)
	switch {
	case len(raw) > maxBytes:
		return nil, fmt.Errorf("too large: %d bytes, and the limit is %d MiB", len(raw), maxBytes>>20)
	case !utf8.Valid(raw):
		return nil, errors.New("not UTF-8 text")
	case nesting(raw) > maxDepth:
		return nil, fmt.Errorf("nested more than %d deep", maxDepth)
	}
	var tree any
	var syntax *json.SyntaxError
	switch err := decodeInto(raw, &tree); {
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("not valid JSON (%w, at byte %d)", err, syntax.Offset)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("not valid JSON (it ends too early)")
	case err != nil:
		return nil, fmt.Errorf("not valid JSON (%w)", err)
	}
	return tree, nil
}

func decodeInto(raw []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if len(bytes.TrimSpace(raw[decoder.InputOffset():])) > 0 {
		return errors.New("more text follows the value")
	}
	return nil
}

func trimBOM(raw []byte) []byte { return bytes.TrimPrefix(raw, []byte("\ufeff")) }

// nesting measures depth without building anything, and stops past the limit.
func nesting(raw []byte) (deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(raw) && deepest <= maxDepth; i++ {
		switch b := raw[i]; {
		case b == '"':
			quoted = !quoted
		case quoted && b == '\\':
			i++
		case quoted:
		case b == '[' || b == '{':
			depth++
			deepest = max(deepest, depth)
		case b == ']' || b == '}':
			depth--
		}
	}
	return deepest
}

func kindOf(value any) string {
	switch value := value.(type) {
	case string:
		return kindString
	case bool:
		return kindBoolean
	case []any:
		return kindArray
	case map[string]any:
		return kindObject
	case json.Number:
		if strings.ContainsAny(string(value), ".eE") {
			return kindNumber
		}
		return kindInteger
	}
	return kindNull
}
