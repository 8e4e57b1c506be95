package pattern

import (
	"path"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzGlob(f *testing.F) {
	for _, seed := range [][2]string{{"*.go", "a.go"}, {"a?c", "aéc"}, {`\*`, "*"}, {"*a*b", "ab"}, {"[a", "[a"}, {"{a,b}", "a"}, {"[[:digit:]]", "1"}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, glob, name string) {
		match, err := Glob(glob, 0)
		if err != nil {
			return
		}
		got := match(name)
		// Apart from brackets and slashes, Go's own globs mean the same.
		want, err := path.Match(glob, name)
		if err == nil && got != want && !strings.ContainsAny(glob+name, "[/") && utf8.ValidString(glob) && utf8.ValidString(name) && !strings.Contains(glob, "*?") {
			t.Errorf("%q on %q: got %v", glob, name, got)
		}
	})
}

func FuzzTranslate(f *testing.F) {
	for _, seed := range []string{`a\(b\|c\)*\{1,2\}$`, `^*[]a[:alpha:]]`, `(a|b)+?{,3}`, `\`, `x{`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range []Dialect{Basic, Extended, Emacs} {
			if source, err := Translate(text, d); err == nil && len(source) > 16*len(text) {
				t.Errorf("%q grew to %q", text, source)
			}
		}
		if !utf8.ValidString(text) || len(text) > 1000 {
			return
		}
		source, err := Translate(regexp.QuoteMeta(text), Extended)
		if err != nil || !regexp.MustCompile("^"+source+"$").MatchString(text) {
			t.Errorf("%q, once quoted, became %q, %v", text, source, err)
		}
	})
}
