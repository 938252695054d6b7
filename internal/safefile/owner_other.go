//go:build !unix

package safefile

import "io/fs"

func restoreOwner(string, fs.FileInfo) {}
