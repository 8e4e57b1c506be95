// Package shellwords splits a string into arguments by the shell's quoting
// rules alone. Nothing is expanded, and # starts no comment.
package shellwords

import (
	"errors"
	"fmt"
	"strings"
)

// Split returns the arguments in line. It refuses an unclosed quote, and an
// unquoted operator or line break, with which the writer expected a shell.
func Split(line string) ([]string, error) {
	var words []string
	for line = strings.TrimLeft(line, blanks); line != ""; {
		word, rest, err := next(line)
		if err != nil {
			return nil, err
		}
		if strings.ReplaceAll(line[:len(line)-len(rest)], "\\\n", "") != "" {
			words = append(words, word)
		}
		line = strings.TrimLeft(rest, blanks)
		if line != "" && strings.Contains(rest[:len(rest)-len(line)], "\n") {
			return nil, errors.New("an unquoted line break would start another command")
		}
	}
	return words, nil
}

const (
	blanks    = " \t\r\n"
	operators = "|&;<>"
)

// next reads one word.
func next(line string) (word, rest string, err error) {
	var b strings.Builder
	for line != "" && strings.IndexByte(blanks, line[0]) < 0 {
		switch c := line[0]; {
		case c == '\'':
			text, after, closed := strings.Cut(line[1:], "'")
			if !closed {
				return "", "", errors.New("a single quote is not closed")
			}
			b.WriteString(text)
			line = after
		case c == '"':
			if line, err = doubleQuoted(&b, line[1:]); err != nil {
				return "", "", err
			}
		case c == '\\' && len(line) > 1:
			line = escape(&b, line)
		case strings.IndexByte(operators, c) >= 0:
			run := len(line) - len(strings.TrimLeft(line, operators))
			return "", "", fmt.Errorf("an unquoted %s needs a shell", line[:min(run, 2)])
		default:
			b.WriteByte(c)
			line = line[1:]
		}
	}
	return b.String(), line, nil
}

func doubleQuoted(b *strings.Builder, line string) (rest string, err error) {
	for line != "" {
		switch {
		case line[0] == '"':
			return line[1:], nil
		case line[0] == '\\' && len(line) > 1 && strings.IndexByte("$`\"\\\n", line[1]) >= 0:
			line = escape(b, line)
		default:
			b.WriteByte(line[0])
			line = line[1:]
		}
	}
	return "", errors.New("a double quote is not closed")
}

// escape takes the byte after a backslash as it is, unless that continues the line.
func escape(b *strings.Builder, line string) (rest string) {
	if line[1] != '\n' {
		b.WriteByte(line[1])
	}
	return line[2:]
}
