package gnu

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Tree maps each path in a directory to its type, mode, content and, for a file, time.
type Tree map[string]string

// Snapshot reads a tree. A time within an hour of the present counts as "now".
// It opens up for a moment what an ordinary user could not otherwise read.
func Snapshot(t testing.TB, dir string) Tree {
	t.Helper()
	tree := Tree{}
	if err := tree.add(dir, "."); err != nil {
		t.Fatal(err)
	}
	return tree
}

func (tree Tree) add(top, name string) error {
	path := filepath.Join(top, name)
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	mode := info.Mode()
	if need := map[fs.FileMode]fs.FileMode{0: 0o400, fs.ModeDir: 0o500}[mode.Type()]; mode&need != need && os.Chmod(path, mode|need) == nil {
		defer func() { _ = os.Chmod(path, mode) }()
	}
	detail, err := detailOf(path, info)
	if tree[name] = mode.String() + " " + detail; err != nil || !mode.IsDir() {
		return err
	}
	entries, err := os.ReadDir(path)
	for i := 0; err == nil && i < len(entries); i++ {
		err = tree.add(top, filepath.Join(name, entries[i].Name()))
	}
	return err
}

func detailOf(path string, info fs.FileInfo) (string, error) {
	switch info.Mode().Type() {
	case fs.ModeSymlink:
		return os.Readlink(path)
	case 0:
		content, err := os.ReadFile(path)
		when := info.ModTime().UTC().Format(time.RFC3339Nano)
		if time.Since(info.ModTime()).Abs() < time.Hour {
			when = "now"
		}
		return fmt.Sprintf("%s %.20q %.8x", when, content, sha256.Sum256(content)), err
	}
	return "", nil
}

// Diff lists where the tree is not as wanted. It is empty if the two are the same.
func (tree Tree) Diff(want Tree) string {
	both := maps.Clone(want)
	maps.Copy(both, tree)
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if tree[name] != want[name] {
			fmt.Fprintf(&lines, "%q: got [%s], want [%s]\n", name, tree[name], want[name])
		}
	}
	return lines.String()
}

// FixTimes gives each file and directory, but no link, a time of its own in
// 2020: one minute later for each, in the order of their names.
func FixTimes(t testing.TB, dir string) {
	t.Helper()
	when := time.Date(2020, time.March, 4, 5, 6, 7, 0, time.UTC)
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		when = when.Add(time.Minute)
		return os.Chtimes(path, when, when)
	})
	if err != nil {
		t.Fatal(err)
	}
}

// Empty removes all that a directory holds, whatever its modes. The directory
// itself stays, because a plugin's confinement is tied to it.
func Empty(t testing.TB, dir string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			err = os.Chmod(path, 0o755)
		}
		return err
	})
	entries, _ := os.ReadDir(dir)
	for i := 0; err == nil && i < len(entries); i++ {
		err = os.RemoveAll(filepath.Join(dir, entries[i].Name()))
	}
	if err != nil {
		t.Fatal(err)
	}
}
