// Package git reads what kubetaint needs of a repository from git's own files. It never runs git.
package git

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// Top returns the top level of the work tree that holds a path, or nothing.
func Top(path string) string {
	for path != "" {
		if IsTop(path) {
			return path
		}
		if filepath.Dir(path) == path {
			break
		}
		path = filepath.Dir(path)
	}
	return ""
}

// IsTop reports whether a folder is the top level of a work tree.
func IsTop(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git"))
	return err == nil
}

// directory returns the folder in which git keeps the state of a work tree.
func directory(top string) string {
	path := filepath.Join(top, ".git")
	// In a linked work tree or a submodule, .git is a file that names the folder.
	if target, isPointer := strings.CutPrefix(string(readFile(path)), "gitdir:"); isPointer {
		return from(top, target)
	}
	return path
}

// commonDirectory returns the folder of what linked work trees share: objects, branches and the configuration.
func commonDirectory(top string) string {
	own := directory(top)
	return from(own, string(readFile(filepath.Join(own, "commondir"))))
}

// from completes a path that one of git's files gives, which may be relative to a folder.
func from(folder, path string) string {
	if path = strings.TrimSpace(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// readFile reads one of git's own files. Most are optional, so one that cannot be read counts as empty.
func readFile(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}

// IndexFile returns the path of the index of a work tree.
func IndexFile(top string) string { return filepath.Join(directory(top), "index") }

// Tracked returns the files in the index of a work tree, and the folders that hold them, by absolute path.
func Tracked(top string, data []byte) map[string]bool {
	tracked := map[string]bool{}
	var listing index.Index
	// The entries come first, so an extension that the library does not know loses none of them.
	_ = index.NewDecoder(bytes.NewReader(data)).Decode(&listing)
	for _, entry := range listing.Entries {
		for path := filepath.Join(top, entry.Name); len(path) > len(top) && !tracked[path]; path = filepath.Dir(path) {
			tracked[path] = true
		}
	}
	return tracked
}
