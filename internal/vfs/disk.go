package vfs

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// disk is the store of the files as they are saved.
type disk struct{}

func (disk) resolve(path string) (string, error)          { return filepath.EvalSymlinks(path) }
func (disk) stat(path string) (fs.FileInfo, error)        { return os.Stat(path) }
func (disk) lstat(path string) (fs.FileInfo, error)       { return os.Lstat(path) }
func (disk) readLink(path string) (string, error)         { return os.Readlink(path) }
func (disk) readDir(folder string) ([]fs.DirEntry, error) { return os.ReadDir(folder) }

func (disk) exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (disk) readFile(path string) ([]byte, error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, ErrNotRegular
	case info.Size() > MaxFileSize:
		return nil, ErrTooLarge
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// open does not wait for a named pipe to get a writer.
func open(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) }

// ReadNamed reads a file that the user named, which may be a pipe, as in <(kubectl get nodes -o yaml).
func ReadNamed(path string) ([]byte, error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return ReadStream(file)
}

// ReadStream reads to the end, within the size limit.
func ReadStream(stream io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(stream, MaxFileSize+1))
	if len(data) > MaxFileSize {
		return nil, ErrTooLarge
	}
	return data, err
}

// LocateNew follows the symlinks on the way to a path on the disk, as far as it exists.
func LocateNew(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); err != nil && parent != path {
		return filepath.Join(LocateNew(parent), filepath.Base(path))
	}
	return resolved
}
