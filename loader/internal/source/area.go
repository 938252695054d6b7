// Package source is the only way to the user's files. It keeps reads inside the allowed area and under the size limit.
package source

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
)

// MaxFileSize is the largest file that is read, in bytes.
const MaxFileSize = 256 << 20

// Reasons why a file is not read.
var (
	ErrOutside    = errors.New("it lies outside the repository and the paths given")
	ErrNotRegular = errors.New("it is not a regular file")
	ErrTooLarge   = fmt.Errorf("it is larger than the limit of %d MiB", MaxFileSize>>20)
)

// Area is what may be read.
type Area struct {
	// Paths are folders and files, with symlinks resolved.
	Paths []string
	// Edited holds contents to read in place of those on disk.
	Edited map[string][]byte
}

// Resolve follows symlinks, and refuses a path that ends outside the area.
func (a Area) Resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(a.Paths, func(allowed string) bool { return model.Under(allowed, resolved) }) {
		return "", ErrOutside
	}
	return resolved, nil
}

// Read returns a file's bytes and its resolved path.
func (a Area) Read(path string) ([]byte, string, error) {
	resolved, err := a.Resolve(path)
	if err != nil {
		return nil, "", err
	}
	data, err := a.ReadResolved(resolved)
	return data, resolved, err
}

// Text reads a file and decodes it.
func (a Area) Text(path string) (*tree.Text, error) {
	data, resolved, err := a.Read(path)
	if err != nil {
		return nil, err
	}
	return tree.DecodeText(data, &model.Source{File: resolved}), nil
}

// ReadResolved reads a regular file whose path Resolve or Walk gave.
func (a Area) ReadResolved(path string) ([]byte, error) {
	if data, edited := a.Edited[path]; edited {
		return data, nil
	}
	// Without O_NONBLOCK, opening a named pipe waits for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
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

// ReadNamed reads a file that the user named, which may be a pipe, as in <(kubectl get nodes -o yaml).
func ReadNamed(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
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

// Unreadable is the problem of a file that could not be read, reported at span.
func Unreadable(span model.Span, name string, err error) model.Problem {
	problem := model.Problem{Span: span, Message: name + " is not read: " + model.Reason(err).Error(), Broken: errors.Is(err, ErrTooLarge)}
	if errors.Is(err, ErrOutside) {
		problem.Hint = "if it may be read, give a folder that holds it with --root"
	}
	return problem
}

// Exists reports whether there is something at a path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
