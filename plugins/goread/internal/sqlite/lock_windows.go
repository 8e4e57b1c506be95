package sqlite

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// tryReadLock fails only for another's lock. Where a file system has none, the fingerprint must do.
func tryReadLock(file *os.File, start, length int64) bool {
	at := windows.Overlapped{Offset: uint32(start)}
	err := windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_FAIL_IMMEDIATELY, 0, uint32(length), 0, &at)
	return !errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}

func writeLocked(file *os.File, at int64) bool {
	if !tryReadLock(file, at, 1) {
		return true
	}
	_ = windows.UnlockFileEx(windows.Handle(file.Fd()), 0, 1, 0, &windows.Overlapped{Offset: uint32(at)})
	return false
}
