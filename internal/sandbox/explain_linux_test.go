package sandbox

import (
	"strings"
	"testing"
)

func FuzzPathsIn(f *testing.F) {
	f.Add("touch: cannot touch '/a b': Read-only file system")
	f.Add("sh: 1: cannot create /x: Permission denied")
	f.Fuzz(func(t *testing.T, line string) {
		for _, path := range pathsIn(line) {
			if path == "" || !strings.Contains(" "+line, path) {
				t.Errorf("%q is not part of %q", path, line)
			}
		}
	})
}
