// Package git reads what kubetaint needs of a repository from git's own files. It never runs git.
package git

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// Top returns the top level of the work tree that holds a path, or nothing.
func Top(path string) string {
	for path != "" {
		if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil {
			return path
		}
		if filepath.Dir(path) == path {
			break
		}
		path = filepath.Dir(path)
	}
	return ""
}

// directory returns the folder in which git keeps the state of a work tree.
func directory(top string) string {
	path := filepath.Join(top, ".git")
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return path
	}
	// In a linked work tree or a submodule, .git is a file that names the folder.
	pointer, _ := os.ReadFile(path)
	target := strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:"))
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(top, target)
}

// Tracked returns the files in the index of a work tree, and the folders that hold them, by absolute path.
func Tracked(top string) map[string]bool {
	tracked := map[string]bool{}
	path := filepath.Join(directory(top), "index")
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return tracked
	}
	file, err := os.Open(path)
	if err != nil {
		return tracked
	}
	defer func() { _ = file.Close() }()
	var listing index.Index
	// The entries come first, so an extension that the library does not know loses none of them.
	_ = index.NewDecoder(bufio.NewReader(file)).Decode(&listing)
	for _, entry := range listing.Entries {
		for path := filepath.Join(top, entry.Name); len(path) > len(top) && !tracked[path]; path = filepath.Dir(path) {
			tracked[path] = true
		}
	}
	return tracked
}
