package loader

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/git"
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/vfs"
	"github.com/kubetaint/kubetaint/loader/internal/kustomize"
)

// resolvePaths checks the paths given, and settles the area that may be read.
func (l *load) resolvePaths() error {
	for _, allowed := range []string{l.Directory, l.Root, git.Top(l.Root)} {
		l.allow(allowed)
	}
	for _, path := range l.Paths {
		resolved, err := l.resolve(path)
		if err != nil {
			return err
		}
		l.targets[resolved] = true
	}
	for _, path := range l.Cluster {
		resolved, err := l.resolve(path)
		if err != nil {
			return fmt.Errorf("--cluster: %w", err)
		}
		l.given = append(l.given, resolved)
	}
	l.poolPaths = slices.Clone(l.given)
	if !l.clusterIsGiven() {
		for _, cluster := range l.Config.Clusters {
			l.poolPaths = append(l.poolPaths, cluster.Pools...)
		}
	}
	for _, path := range slices.Concat(l.poolPaths, l.releasePaths()) {
		l.allow(path)
	}
	return nil
}

func (l *load) allow(path string) {
	if path != "" && !slices.ContainsFunc(l.fsys.Paths, func(allowed string) bool { return model.Under(allowed, path) }) {
		l.fsys.Paths = append(l.fsys.Paths, path)
	}
}

// resolve makes a path that the user gave absolute and readable. A stream is read at once.
func (l *load) resolve(path string) (string, error) {
	if path == "-" {
		return model.Stdin, l.readStdin()
	}
	absolute := path
	if !filepath.IsAbs(path) {
		absolute = filepath.Join(l.Directory, path)
	}
	info, err := os.Stat(absolute)
	switch {
	case err != nil:
	case info.IsDir():
		_, err = os.ReadDir(absolute)
	case !info.Mode().IsRegular():
		if err = l.readStream(absolute, func() ([]byte, error) { return vfs.ReadNamed(absolute) }); err == nil && len(l.streams[absolute]) == 0 && !l.oversized[absolute] {
			err = errors.New("nothing came through this pipe")
		}
		if err == nil {
			return absolute, nil
		}
	}
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil {
		return "", cannotRead(path, err)
	}
	l.allow(absolute)
	return absolute, nil
}

func (l *load) readStream(name string, read func() ([]byte, error)) (err error) {
	if l.streams[name] = l.Streams[name]; l.streams[name] == nil {
		l.streams[name], err = read()
	}
	if errors.Is(err, vfs.ErrTooLarge) {
		l.streams[name], l.oversized[name] = []byte{}, true
		return nil
	}
	if l.Streams != nil {
		l.Streams[name] = l.streams[name]
	}
	return err
}

func cannotRead(path string, err error) error { return model.FileError("read", path, err) }

func (l *load) readStdin() (err error) {
	if l.streams[model.Stdin] != nil {
		return errors.New("standard input can be named only once")
	}
	if l.Stdin != nil {
		if err = l.readStream(model.Stdin, func() ([]byte, error) { return vfs.ReadStream(l.Stdin) }); err != nil {
			return cannotRead("standard input", err)
		}
	}
	if len(bytes.TrimSpace(l.streams[model.Stdin])) == 0 && !l.oversized[model.Stdin] {
		return errors.New("standard input is empty: did the command before the pipe fail?")
	}
	return nil
}

// text reads a resolved path or a stream.
func (l *load) text(path string) (*tree.Text, error) {
	if f := l.byPath[path]; f != nil && f.err != nil {
		return nil, f.err // it is a symlink that may not be followed
	}
	if l.oversized[path] {
		return nil, vfs.ErrTooLarge
	}
	data, isStream := l.streams[path]
	if !isStream {
		var err error
		if data, err = l.fsys.ReadResolved(path); err != nil {
			return nil, err
		}
	}
	return tree.DecodeText(data, &model.Source{File: path}), nil
}

// content returns a file's text, or nothing. It keeps what it reads, since each stage of a report asks for the same files.
func (l *load) content(path string) string {
	content, known := l.contents[path]
	if known {
		return content
	}
	if l.byPath[path] == nil && l.streams[path] == nil {
		if _, err := l.fsys.Resolve(path); err != nil {
			return ""
		}
	}
	if text, err := l.text(path); err == nil {
		content = text.Content
	}
	l.contents[path] = content
	return content
}

// named reports whether a path is a target or lies under one.
func (l *load) named(path string) bool {
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], filepath.Separator) {
		if l.targets[path[:end]] || end < len(path) && l.targets[path[:end+1]] {
			return true
		}
	}
	return l.targets[string(filepath.Separator)] && filepath.IsAbs(path)
}

// show writes a path as the user sees it.
func (l *load) show(path string) string { return model.Relative(l.Directory, path) }

// owner returns the outermost chart that a path is part of, or else its nearest kustomization's folder.
func (l *load) owner(path string) string {
	chart, overlay := "", ""
	for folder := path; filepath.Dir(folder) != folder; folder = filepath.Dir(folder) {
		if (chart == "" || filepath.Dir(chart) == filepath.Join(folder, "charts")) && l.fsys.Exists(filepath.Join(folder, "Chart.yaml")) {
			chart = folder
		}
		if overlay == "" && kustomize.Find(l.fsys, folder) != "" {
			overlay = folder
		}
	}
	if chart == path {
		return ""
	} else if chart != "" {
		return chart
	}
	return overlay
}

// releasePaths returns the charts and values that the configuration names.
func (l *load) releasePaths() []string {
	var paths []string
	for _, release := range l.Config.Releases {
		paths = append(append(paths, release.Chart), release.Values...)
	}
	return paths
}

// excludes reports whether a path is left out. What declares a cluster's pools is read all the same.
func (l *load) excludes(path string) bool {
	return l.Config.Excludes(path) && !slices.ContainsFunc(l.poolPaths, func(pools string) bool {
		return model.Under(pools, path) && l.Config.Excludes(pools)
	})
}
