package vfs

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/kubetaint/kubetaint/internal/git"
	"github.com/kubetaint/kubetaint/internal/model"
)

// committed is the store of the files of a commit. What lies outside its work tree, in .git or in a submodule is on the disk,
// and so is what git ignores, such as the archives that helm dependency build puts in a chart.
type committed struct {
	revision *git.Revision
	disk     disk
}

// find looks up a path whose folder is resolved. It returns no entry and no error for what is left to the disk.
func (c committed) find(path string) (*git.Entry, error) {
	top := c.revision.Top
	if !model.Under(top, path) || model.Under(filepath.Join(top, ".git"), path) {
		return nil, nil
	}
	found, err := c.revision.Root()
	if err != nil {
		return nil, err
	}
	end := len(top) - 1
	for name := range strings.SplitSeq(path[len(top):], separator) {
		end += 1 + len(name)
		switch {
		case name == "":
			continue
		case found.Submodule:
			return nil, nil
		case !found.Type.IsDir():
			return nil, &fs.PathError{Op: "open", Path: path, Err: syscall.ENOTDIR}
		}
		entries, err := c.revision.List(found)
		if err != nil {
			return nil, err
		}
		at, exists := slices.BinarySearchFunc(entries, name, func(e git.Entry, name string) int { return strings.Compare(e.Name, name) })
		if !exists {
			return c.beside(path[:end], path)
		}
		found = entries[at]
	}
	return &found, nil
}

// beside is find for a path at or below one that the commit lacks.
func (c committed) beside(lacked, path string) (*git.Entry, error) {
	for _, spare := range c.revision.Spare {
		switch {
		case !model.Under(lacked, spare):
		case model.Under(spare, path):
			return nil, nil
		case model.Under(path, spare):
			return &git.Entry{Name: filepath.Base(path), Type: fs.ModeDir}, nil
		}
	}
	if info, err := c.disk.lstat(lacked); err == nil && c.isIgnored(lacked, info.IsDir()) {
		return nil, nil
	}
	return nil, &fs.PathError{Op: "open", Path: path, Err: syscall.ENOENT}
}

// isIgnored also counts a chart's charts/ folder that holds only what is ignored.
func (c committed) isIgnored(path string, isFolder bool) bool {
	if !isFolder || filepath.Base(path) != "charts" || c.revision.IsIgnored(path, true) {
		return c.revision.IsIgnored(path, isFolder)
	}
	entries, _ := c.disk.readDir(path)
	return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !c.revision.IsIgnored(filepath.Join(path, e.Name()), e.IsDir()) })
}

// decides reports whether the commit, and not the disk, says what is at a path.
func (c committed) decides(path string) bool {
	if c.revision == nil {
		return false
	}
	found, err := c.find(path)
	return found != nil || err != nil
}

func (c committed) resolve(path string) (string, error) { return follow(c, path) }
func (c committed) exists(path string) bool             { return existsByResolving(c, path) }

func (c committed) stat(path string) (fs.FileInfo, error) {
	info, err := statByResolving(c, path)
	if err != nil && !c.decides(path) {
		// Only the system can follow the link to a pipe, such as /dev/fd/63.
		if pipe, err := c.disk.stat(path); err == nil && pipe.Mode()&fs.ModeNamedPipe != 0 {
			return pipe, nil
		}
	}
	return info, err
}

func (c committed) lstat(path string) (fs.FileInfo, error) {
	if model.Under(path, c.revision.Top) {
		return entry{filepath.Base(path), fs.ModeDir}, nil
	}
	found, err := c.find(path)
	switch {
	case err != nil:
		return nil, err
	case found == nil:
		return c.disk.lstat(path)
	}
	return entry{found.Name, found.Type}, nil
}

func (c committed) readLink(path string) (string, error) {
	found, err := c.find(path)
	switch {
	case err != nil:
		return "", err
	case found == nil:
		return c.disk.readLink(path)
	}
	target, err := c.revision.Read(*found, MaxFileSize)
	return string(target), err
}

func (c committed) readDir(folder string) ([]fs.DirEntry, error) {
	found, err := c.find(folder)
	switch {
	case err != nil:
		return nil, err
	case found == nil:
		return c.disk.readDir(folder)
	case found.Submodule && !c.disk.exists(folder):
		return nil, nil // like one that is not checked out
	case found.Submodule:
		return c.disk.readDir(folder)
	case !found.Type.IsDir():
		return nil, &fs.PathError{Op: "open", Path: folder, Err: syscall.ENOTDIR}
	}
	children, err := c.revision.List(*found)
	entries := make([]fs.DirEntry, len(children))
	for i, child := range children {
		entries[i] = fs.FileInfoToDirEntry(entry{child.Name, child.Type})
	}
	saved, _ := c.disk.readDir(folder) // the folder may be gone
	for _, other := range saved {
		path := filepath.Join(folder, other.Name())
		at, isCommitted := slices.BinarySearchFunc(entries, other, byName)
		if !isCommitted && (path == filepath.Join(c.revision.Top, ".git") || c.isIgnored(path, other.IsDir())) {
			entries = slices.Insert(entries, at, other)
		}
	}
	return entries, err
}

func (c committed) readFile(path string) (*content, error) {
	found, err := c.find(path)
	switch {
	case err != nil:
		return nil, err
	case found == nil:
		return c.disk.readFile(path)
	case !found.Type.IsRegular():
		return nil, ErrNotRegular
	}
	// Most files are unchanged, and the disk gives them far more quickly than a pack does.
	if saved, err := c.disk.readFile(path); err == nil && saved.isBlobOf(found) {
		return saved, nil
	}
	data, err := c.revision.Read(*found, MaxFileSize)
	if errors.Is(err, git.ErrTooLarge) {
		return nil, ErrTooLarge
	}
	return &content{data: data}, err
}
