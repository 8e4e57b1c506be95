// Package testenv gives tests the real binaries and programs that they drive.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Skip skips the test for want of a kernel feature or a program. In CI, where
// everything should be present, it fails the test instead.
func Skip(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("cannot skip in CI: %s", reason)
	}
	t.Skip(reason)
}

// Program returns the path of a program on PATH, or skips the test.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Skip(t, name+" is not installed")
	}
	return path
}
