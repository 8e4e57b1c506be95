// Package pattern turns the globs and regular expressions of POSIX into Go's.
package pattern

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// MaxBytes bounds a pattern.
const MaxBytes = 64 << 10

// Option changes how a glob matches.
type Option uint

const (
	// Fold ignores letter case.
	Fold Option = 1 << iota
	// Braces takes {a,b} as a choice, which a shell would have expanded.
	Braces
)

// Glob compiles a pattern as fnmatch reads it with no flags: * matches / and a leading dot too.
func Glob(glob string, options Option) (func(string) bool, error) {
	if len(glob) > MaxBytes {
		return nil, fmt.Errorf("a pattern may hold at most %d bytes", MaxBytes)
	}
	if tail, star := strings.CutPrefix(glob, "*"); options&Fold == 0 && !strings.ContainsAny(tail, `*?[\{`) {
		if star {
			return func(name string) bool { return strings.HasSuffix(name, tail) }, nil
		}
		return func(name string) bool { return name == tail }, nil
	}
	flags := "(?s)"
	if options&Fold != 0 {
		flags = "(?si)"
	}
	re, err := regexp.Compile(flags + "^" + globSource(glob, options&Braces != 0) + "$")
	if err != nil {
		return nil, fmt.Errorf("bad pattern %q: %w", glob, err)
	}
	return re.MatchString, nil
}

// AnyGlob compiles globs into one test of whether any of them matches.
func AnyGlob(globs []string, options Option) (func(string) bool, error) {
	tests := make([]func(string) bool, len(globs))
	for i, glob := range globs {
		var err error
		if tests[i], err = Glob(glob, options); err != nil {
			return nil, err
		}
	}
	return func(name string) bool {
		for _, test := range tests {
			if test(name) {
				return true
			}
		}
		return false
	}, nil
}

func globSource(glob string, braces bool) string {
	var out strings.Builder
	inBraces := false
	for glob != "" {
		piece, size := literal(glob)
		switch c := glob[0]; {
		case c == '*':
			piece = ".*"
		case c == '?':
			piece = "."
		case c == '\\' && len(glob) > 1:
			piece, size = literal(glob[1:])
			size++
		case c == '[':
			if class, n := bracket(glob, "^!"); n > 0 {
				piece, size = class, n
			}
		case c == '{' && braces && !inBraces && isChoice(glob):
			piece, inBraces = "(?:", true
		case c == ',' && inBraces:
			piece = "|"
		case c == '}' && inBraces:
			piece, inBraces = ")", false
		}
		out.WriteString(piece)
		glob = glob[size:]
	}
	return out.String()
}

func isChoice(glob string) bool {
	body, _, closed := strings.Cut(glob, "}")
	return closed && strings.Contains(body, ",")
}

// literal quotes the first character of s.
func literal(s string) (source string, size int) {
	r, size := utf8.DecodeRuneInString(s)
	return regexp.QuoteMeta(string(r)), size
}

// bracket translates the [...] that starts s. Its size is 0 if it is not closed.
func bracket(s, negations string) (class string, size int) {
	out, i := []byte{'['}, 1
	if i < len(s) && strings.IndexByte(negations, s[i]) >= 0 {
		out, i = append(out, '^'), i+1
	}
	for first := i; i < len(s); i++ {
		if s[i] == ']' && i > first {
			return string(out) + "]", i + 1
		}
		if name, _, ok := strings.Cut(s[i:min(len(s), i+len("[:xdigit:]"))], ":]"); ok && strings.HasPrefix(name, "[:") {
			out, i = append(out, namedClass(name[2:])...), i+len(name)+1
			continue
		}
		if strings.IndexByte(`\[]^`, s[i]) >= 0 {
			out = append(out, '\\')
		}
		out = append(out, s[i])
	}
	return "", 0
}

// namedClass widens the classes of letters beyond ASCII, as a UTF-8 locale does.
func namedClass(name string) string {
	switch name {
	case "alpha":
		return `\pL`
	case "alnum":
		return `\pL\p{Nd}`
	case "upper":
		return `\p{Lu}`
	case "lower":
		return `\p{Ll}`
	}
	return "[:" + name + ":]"
}
