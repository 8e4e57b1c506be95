package audit

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func wantBreak(t *testing.T, dir, file string, line int) {
	t.Helper()
	var broken *BreakError
	if _, err := Verify(dir); !errors.As(err, &broken) || broken.File != file || broken.Line != line {
		t.Errorf("got %v, want a break at %s:%d", err, file, line)
	}
}

func TestVerifyFindsEdits(t *testing.T) {
	dir := t.TempDir()
	refuse(t, openOn(t, dir, 1), "a", "b", "c")
	lines := slices.Collect(strings.Lines(string(read(t, dir, day1))))
	a, b, c := lines[0], lines[1], lines[2]
	for text, line := range map[string]int{
		a + strings.Replace(b, "exec_run", "exec_fun", 1) + c: 3,
		a + c: 2, a + c + b: 2, a + b + b + c: 3, a + "\n" + b + c: 2, a + b[:30] + "\n" + c: 2,
		a + b + c + "note\n": 4, a + b + c + "{}\n": 4, a + b + "note\n" + c[:9]: 3,
		strings.ReplaceAll(a+b, "\n", "\r\n"): 2,
		a + strings.Repeat("x", maxLine+9):    2,
	} {
		write(t, dir, day1, []byte(text))
		wantBreak(t, dir, day1, line)
	}
}

func TestDamageIsNotRecoveredAway(t *testing.T) {
	dir := t.TempDir()
	refuse(t, openOn(t, dir, 1), "a")
	write(t, dir, day1, append(read(t, dir, day1), "note\n"...))
	refuse(t, openOn(t, dir, 1), "b")
	wantBreak(t, dir, day1, 2)
}

func TestATearHidesNoEdit(t *testing.T) {
	dir := t.TempDir()
	refuse(t, openOn(t, dir, 1), "a")
	write(t, dir, day1, append(read(t, dir, day1), `{"v":1,"torn`...))
	refuse(t, openOn(t, dir, 1), "b")
	good := read(t, dir, day1)
	write(t, dir, day1, bytes.Replace(good, []byte(`"a"`), []byte(`"z"`), 1))
	wantBreak(t, dir, day1, 3)
	write(t, dir, day1, bytes.Replace(good, []byte("torn"), []byte("worn"), 1))
	wantBreak(t, dir, day1, 2)
}

func TestVerifyAfterDeletingFiles(t *testing.T) {
	dir := t.TempDir()
	wantSummary(t, filepath.Join(dir, "absent"), Summary{})
	for day := 1; day <= 3; day++ {
		refuse(t, openOn(t, dir, day), "a")
	}
	write(t, dir, day1+".gz", []byte("not part of the log"))
	wantSummary(t, dir, Summary{Lines: 3, Files: 3})
	must(t, os.Remove(filepath.Join(dir, day2)))
	wantBreak(t, dir, day3, 1)
	must(t, os.Remove(filepath.Join(dir, day1)))
	wantSummary(t, dir, Summary{Lines: 1, Files: 1, Start: day3})
}

// Whatever a file holds, both readers see the same lines, and appending to a
// log that verifies leaves one that verifies.
func FuzzFile(f *testing.F) {
	record := `{"v":1,"event":"start","prev":"` + zeroHash + `"}`
	for _, seed := range []string{record, record + "\n{\"v\n{", "\n\n", strings.Repeat("a", 9000) + "\nb"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		dir := t.TempDir()
		write(t, dir, day1, text)
		var forth, back []line
		for l, err := range forward(bytes.NewReader(text), position{file: day1}) {
			must(t, err)
			forth = append(forth, line{l.position, bytes.Clone(l.text), l.ended})
		}
		for l, err := range backward(dir, []string{day1}) {
			must(t, err)
			back = slices.Insert(back, 0, line{l.position, bytes.Clone(l.text), l.ended})
		}
		if !slices.EqualFunc(forth, back, func(a, b line) bool { return a.next() == b.next() && bytes.Equal(a.text, b.text) }) {
			t.Fatalf("forward %v, backward %v", forth, back)
		}
		_, before := Verify(dir)
		refuse(t, openOn(t, dir, 1), "a")
		if _, after := Verify(dir); before == nil && after != nil {
			t.Fatal(after)
		}
	})
}

func BenchmarkHistory(b *testing.B) {
	dir := b.TempDir()
	l := openOn(b, dir, 1)
	for range 100000 {
		refuse(b, l, "a")
	}
	b.Run("Verify", func(b *testing.B) {
		for b.Loop() {
			_, err := Verify(dir)
			must(b, err)
		}
	})
	b.Run("Recent", func(b *testing.B) {
		for b.Loop() {
			_, err := Recent(dir, Filter{}, 20)
			must(b, err)
		}
	})
}
