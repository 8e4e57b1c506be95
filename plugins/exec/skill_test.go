package exec

import (
	"slices"
	"testing"
)

func TestDefaultPathPrepend(t *testing.T) {
	for goos, want := range map[string][]string{"linux": {"/usr/local/bin"}, "darwin": {"/opt/homebrew/bin", "/usr/local/bin"}, "windows": nil} {
		if got := defaultPathPrepend(goos); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", goos, got, want)
		}
	}
}
