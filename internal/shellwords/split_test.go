package shellwords_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/skillhost/skillhost/internal/shellwords"
	"github.com/skillhost/skillhost/internal/testenv"
)

func TestQuotingAgreesWithSh(t *testing.T) {
	sh := testenv.Program(t, "sh")
	for _, line := range []string{
		`a  b	c `, `'a b' "c d" e\ f`, `'' "" a''b`, `"a\"b\\c\d\$"`, `'a\' "it's" \'`,
		"a \\\n b\\\nc", "'a\nb' \"c\\\nd\"", `'|' "&&" \> a\;b`, `é 'ü ß'`, "a\n",
	} {
		out, err := exec.Command(sh, "-c", `printf '%s\0' `+line).Output()
		if err != nil {
			t.Fatal(err)
		}
		want := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
		if got, err := shellwords.Split(line); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestNothingIsExpanded(t *testing.T) {
	const line = "$HOME $(x) `y` ~ * {a,b} #1 %(refname)"
	if got, err := shellwords.Split(line + "\r\n"); err != nil || !slices.Equal(got, strings.Fields(line)) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	for line, want := range map[string]string{
		`a 'b`: "single quote", `a "b\"`: "double quote", "a | b": "|", "a&&b": "&&",
		"a 2>b": ">", "a; b": ";", "a <b": "<", "a\nb": "line break",
	} {
		if _, err := shellwords.Split(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add(`commit -m "it's" a\ b`)
	f.Fuzz(func(t *testing.T, text string) {
		words, _ := shellwords.Split(text)
		words = append(words, text)
		var line strings.Builder
		for _, word := range words {
			line.WriteString(" '" + strings.ReplaceAll(word, "'", `'\''`) + "'")
		}
		if got, err := shellwords.Split(line.String()); err != nil || !slices.Equal(got, words) {
			t.Fatalf("got %q, %v; want %q", got, err, words)
		}
	})
}
