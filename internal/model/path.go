package model

import (
	"path/filepath"
	"strings"
)

// Relative writes a file's path as seen from a folder, with forward slashes.
func Relative(folder, file string) string {
	if relative, err := filepath.Rel(folder, file); err == nil && filepath.IsAbs(file) {
		file = relative
	}
	return filepath.ToSlash(file)
}

// Under reports whether path is folder or lies inside it. Both must be clean.
func Under(folder, path string) bool {
	rest, found := strings.CutPrefix(path, folder)
	return found && folder != "" && (rest == "" || rest[0] == filepath.Separator || folder[len(folder)-1] == filepath.Separator)
}
