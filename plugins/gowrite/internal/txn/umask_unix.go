//go:build unix

package txn

import "syscall"

// umask can only be read by setting it.
func umask() uint32 {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return uint32(mask)
}
