//go:build unix

package safefile

import (
	"io/fs"
	"os"
	"syscall"
)

// restoreOwner matters when root, as in a container, replaces a user's file. Anyone else may be refused, and owned it anyway.
func restoreOwner(path string, was fs.FileInfo) {
	if stat, ok := was.Sys().(*syscall.Stat_t); ok {
		_ = os.Chown(path, int(stat.Uid), int(stat.Gid))
	}
}
