package index

import (
	"path/filepath"
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/pools"
)

// UnreadPools returns an unknown pool for each file under some paths that makes nodes and is not evaluated.
func (x *Index) UnreadPools(paths []string) (unread []*model.Pool) {
	for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(x.Walked, paths)))) {
		isUnder := slices.ContainsFunc(paths, func(folder string) bool { return model.Under(folder, path) })
		if !isUnder || x.excludes(path) {
			continue
		}
		if f := x.files[path]; f != nil && f.Format == Shell && filepath.Ext(path) == "" {
			continue // it was named, and so has been read
		}
		if pool := pools.UnreadFile(path, func() string { return x.peek(path) }); pool != nil {
			unread = append(unread, pool)
		}
	}
	return unread
}

// Texts yields the path and the content of every file that was come upon. It reads them all again.
func (x *Index) Texts(yield func(path, content string) bool) {
	for _, path := range x.Walked {
		if !yield(path, x.peek(path)) {
			return
		}
	}
}

// peek returns a file's text without keeping it, or nothing if it cannot be read or is too large for a person to have written.
func (x *Index) peek(path string) string {
	const largest = 1 << 20
	data, err := x.FS.ReadResolved(path)
	if err != nil || len(data) > largest {
		return ""
	}
	return tree.Decode(data)
}
