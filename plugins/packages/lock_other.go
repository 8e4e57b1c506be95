//go:build !linux

package packages

// isLocked is false where the kernel publishes no table of locks.
func isLocked(string) bool { return false }
