package index

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/kubetaint/kubetaint/internal/git"
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/vfs"
)

// Link is a symlink that a repository holds: the top of that repository, and where the link leads.
type Link struct{ Top, Target string }

func (x *Index) noteLink(start, link, target string) {
	x.Links = append(x.Links, Link{Top: cmp.Or(git.Top(filepath.Dir(link)), start), Target: target})
}

// OnlyLinked reports whether a link leads to a file that a walk of the link's repository would not read under its own name.
func (x *Index) OnlyLinked(path string) bool {
	return slices.ContainsFunc(x.Links, func(link Link) bool {
		return model.Under(link.Target, path) && !x.readsByOwnName(link.Top, path)
	})
}

func (x *Index) readsByOwnName(top, path string) bool {
	if formatOf(path) == Other || !model.Under(top, path) {
		return false
	}
	found := false
	walker := vfs.Walker{
		FS:      x.FS,
		Top:     top,
		Skip:    func(folder string, _ func(string) bool) bool { return !model.Under(folder, path) },
		Follows: func(_, _ string) bool { return false },
		Visit:   func(visited string, _ error) { found = found || visited == path },
	}
	walker.Walk(top)
	return found
}
