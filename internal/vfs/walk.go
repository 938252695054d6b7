package vfs

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kubetaint/kubetaint/internal/git"
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
)

var skippedFolders = []string{".git", ".terraform", ".terragrunt-cache", "node_modules", "vendor"}

// Walker lists files as git sees them. It visits each file once, however many walks or links lead to it.
type Walker struct {
	FS FS
	// Top is the folder from which .gitignore files count. If it is empty they count from the start of a walk.
	Top string
	// Skip may leave out a folder below the start, knowing which names it holds.
	Skip func(folder string, holds func(name string) bool) bool
	// Visit gets each file's resolved path, or its own with the reason why it cannot be followed.
	Visit func(path string, err error)
	// Follows, if it is set, is asked before a symlink is followed.
	Follows func(link, target string) bool

	folders map[string]bool
	ahead   sync.WaitGroup
	// tracked holds the index of each repository in which something is ignored.
	tracked map[string]map[string]bool
}

// Walk lists the files under a resolved folder, even if that is itself ignored.
func (w *Walker) Walk(start string) {
	var folders []string
	for folder := start; folder != w.Top && model.Under(w.Top, folder); {
		folder = filepath.Dir(folder)
		folders = append(folders, folder)
	}
	var above *git.Ignores
	for _, folder := range slices.Backward(folders) {
		above = w.withIgnores(above, folder)
	}
	if above.Match(start, true) {
		above = nil
	}
	if w.folders == nil {
		w.folders = map[string]bool{}
	}
	w.walk(start, nil, above, true)
	w.ahead.Wait()
}

// lister lists one folder, once.
type lister func() ([]fs.DirEntry, error)

// listAhead has another core list the folders within a large one, from the last, until it meets the walk.
func (w *Walker) listAhead(folder string, entries []fs.DirEntry, ignores *git.Ignores) map[string]lister {
	const many = 16
	if len(entries) < many || w.FS.record != nil {
		return nil
	}
	byName := map[string]lister{}
	var inOrder []lister
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); entry.IsDir() && !slices.Contains(skippedFolders, entry.Name()) && !ignores.Match(path, true) {
			byName[entry.Name()] = sync.OnceValues(func() ([]fs.DirEntry, error) { return w.FS.ReadDir(path) })
			inOrder = append(inOrder, byName[entry.Name()])
		}
	}
	w.ahead.Go(func() {
		for _, list := range slices.Backward(inOrder) {
			_, _ = list() // the walk gets the same answer
		}
	})
	return byName
}

func (w *Walker) walk(folder string, list lister, ignores *git.Ignores, isStart bool) {
	if w.folders[folder] {
		return
	}
	if list == nil {
		list = func() ([]fs.DirEntry, error) { return w.FS.ReadDir(folder) }
	}
	entries, err := list()
	holds := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	if !isStart && w.Skip(folder, holds) {
		return
	}
	if w.folders[folder] = true; err != nil {
		w.Visit(folder, err)
	}
	if holds(".gitignore") {
		ignores = w.withIgnores(ignores, folder)
	}
	listers := w.listAhead(folder, entries, ignores)
	for _, entry := range entries {
		path, isFolder := filepath.Join(folder, entry.Name()), entry.IsDir()
		if ignores.Match(path, isFolder) && !w.isTracked(path) {
			continue
		}
		if entry.Type()&fs.ModeSymlink != 0 {
			resolved, err := w.FS.Resolve(path)
			if err != nil {
				w.Visit(path, err)
				continue
			}
			if model.Under(resolved, folder) {
				continue // a link back up would widen the walk
			}
			if w.Follows != nil && !w.Follows(path, resolved) {
				continue
			}
			path, isFolder = resolved, w.FS.IsFolder(resolved)
		}
		switch {
		case !isFolder:
			w.Visit(path, nil)
		case !slices.Contains(skippedFolders, entry.Name()):
			w.walk(path, listers[entry.Name()], ignores.For(path), false)
		}
	}
}

// isTracked reports whether git has a file, or one under a folder. To those, .gitignore does not apply.
func (w *Walker) isTracked(path string) bool {
	if (committed{revision: w.FS.Revision}).decides(path) {
		return true
	}
	top := git.Top(filepath.Dir(path))
	if top == "" {
		return false
	}
	if w.tracked == nil {
		w.tracked = map[string]map[string]bool{}
	}
	if w.tracked[top] == nil {
		w.tracked[top] = git.Tracked(top, w.FS.gitIndex(top))
	}
	return w.tracked[top][path]
}

// gitIndex reads the index of a work tree. A steady view must notice when that changes, but it is no part of a record.
func (f FS) gitIndex(top string) []byte {
	f.Revision, f.record = nil, nil
	data, _ := f.ReadResolved(git.IndexFile(top)) // a new repository has none
	return data
}

func (w *Walker) withIgnores(above *git.Ignores, folder string) *git.Ignores {
	data, _, _ := w.FS.Read(filepath.Join(folder, ".gitignore")) // a missing file ignores nothing
	return above.With(folder, tree.Decode(data))
}

func split(path string) []string { return strings.Split(filepath.ToSlash(path), "/") }
