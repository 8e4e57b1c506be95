package packages

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// isLocked reports whether a process holds a lock on the file. It reads the
// kernel's table, since only root may open apt's lock files. Devices are not
// compared: overlayfs and btrfs give stat another number than the table has.
func isLocked(path string) bool {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil {
		return false
	}
	table, err := os.ReadFile("/proc/locks")
	return err == nil && strings.Contains(string(table), fmt.Sprintf(":%d 0 EOF\n", stat.Ino))
}
