//go:build unix

package sqlite

import (
	"errors"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// lockCommands are those for locks that belong to the open file. A process's
// own locks would all be dropped when another call closed the same file.
func lockCommands() (get, set int) {
	if runtime.GOOS == "darwin" {
		return 92, 90
	}
	return 36, 37
}

// tryReadLock fails only for another's lock. Where a file system has none, the fingerprint must do.
func tryReadLock(file *os.File, start, length int64) bool {
	_, set := lockCommands()
	err := unix.FcntlFlock(file.Fd(), set, &unix.Flock_t{Type: unix.F_RDLCK, Start: start, Len: length})
	return !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EACCES)
}

func writeLocked(file *os.File, at int64) bool {
	get, _ := lockCommands()
	lock := unix.Flock_t{Type: unix.F_RDLCK, Start: at, Len: 1}
	return unix.FcntlFlock(file.Fd(), get, &lock) == nil && lock.Type != unix.F_UNLCK
}
