package kustomize

import (
	"errors"
	"io/fs"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/vfs"
)

// disk is the file system that Kustomize sees: the allowed area, read-only, with some files rewritten.
type disk struct {
	filesys.FileSystem
	fsys vfs.FS
	// rewritten is keyed by resolved path. A nil content hides the file.
	rewritten map[string][]byte
}

var errReadOnly = errors.New("kubetaint does not write files")

func (d disk) ReadFile(path string) ([]byte, error) {
	data, found := d.rewritten[path]
	if !found {
		resolved, err := d.fsys.Resolve(path)
		if err != nil {
			return nil, err
		}
		if data, found = d.rewritten[resolved]; !found {
			data, err = d.fsys.ReadResolved(resolved)
			return []byte(tree.Decode(data)), err
		}
	}
	if data == nil {
		return nil, fs.ErrNotExist
	}
	return data, nil
}

func (d disk) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if d.rewritten[path] != nil {
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	}
	return d.FileSystem.CleanedAbs(path)
}

func (disk) Open(string) (filesys.File, error)   { return nil, errors.ErrUnsupported }
func (disk) Create(string) (filesys.File, error) { return nil, errReadOnly }
func (disk) WriteFile(string, []byte) error      { return errReadOnly }
func (disk) Mkdir(string) error                  { return errReadOnly }
func (disk) MkdirAll(string) error               { return errReadOnly }
func (disk) RemoveAll(string) error              { return errReadOnly }
