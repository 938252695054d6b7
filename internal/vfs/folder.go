package vfs

import (
	"errors"
	"io/fs"
	"path/filepath"
)

// Folder returns a folder of the view for fs.WalkDir and for globs. It lists and describes files, and opens none.
func (f FS) Folder(path string) fs.FS { return listedFolder{f, path} }

type listedFolder struct {
	view FS
	path string
}

func (listedFolder) Open(name string) (fs.File, error) {
	return nil, &fs.PathError{Op: "open", Path: name, Err: errors.ErrUnsupported}
}

func (l listedFolder) Stat(name string) (fs.FileInfo, error) {
	return l.view.Stat(filepath.Join(l.path, name))
}

func (l listedFolder) ReadDir(name string) ([]fs.DirEntry, error) {
	resolved, err := l.view.Locate(filepath.Join(l.path, name))
	if err != nil {
		return nil, err
	}
	return l.view.ReadDir(resolved)
}
