package git

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// Ignores is a folder's .gitignore together with those above it. Nil ignores nothing.
type Ignores struct {
	above    *Ignores
	folder   string
	patterns []pattern
}

type pattern struct {
	gitignore.Pattern
	// literal is a part of every path that matches. Looking for it is far quicker than matching.
	literal string
	bytes   byteSet
}

// byteSet has a bit for each byte of a text, which some bytes share.
type byteSet uint64

func bytesOf(text string) (set byteSet) {
	for i := range len(text) {
		set |= 1 << (text[i] % 64)
	}
	return set
}

// With adds the text of the .gitignore in a folder.
func (i *Ignores) With(folder, text string) *Ignores {
	inner := &Ignores{above: i, folder: strings.TrimSuffix(folder, string(filepath.Separator))}
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			literal := longestLiteral(line)
			inner.patterns = append(inner.patterns, pattern{gitignore.ParsePattern(line, nil), literal, bytesOf(literal)})
		}
	}
	if len(inner.patterns) == 0 {
		return i
	}
	return inner
}

func longestLiteral(line string) (longest string) {
	beforeClass, _, _ := strings.Cut(line, "[")
	for part := range strings.FieldsFuncSeq(beforeClass, func(r rune) bool { return strings.ContainsRune(`*?\/! `, r) }) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

// For leaves out the files that are not above a folder, which a symlink has led to.
func (i *Ignores) For(folder string) *Ignores {
	for i != nil && !strings.HasPrefix(folder, i.folder+string(filepath.Separator)) {
		i = i.above
	}
	return i
}

// Match reports whether a path below the folder is ignored. The last pattern that matches decides.
func (i *Ignores) Match(path string, isFolder bool) bool {
	for ; i != nil; i = i.above {
		relative := path[len(i.folder)+1:]
		lacked := ^bytesOf(relative)
		for _, p := range slices.Backward(i.patterns) {
			if p.bytes&lacked != 0 || !strings.Contains(relative, p.literal) {
				continue
			}
			if result := p.Match(strings.Split(filepath.ToSlash(relative), "/"), isFolder); result != gitignore.NoMatch {
				return result == gitignore.Exclude
			}
		}
	}
	return false
}

// untracked is what a work tree keeps out of git.
type untracked struct {
	top      string
	tracked  map[string]bool
	byFolder map[string]*Ignores
}

// IsIgnored reports whether the work tree keeps a path out of git. Such a file is no part of any change.
func (r *Revision) IsIgnored(path string, isFolder bool) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.untracked == nil {
		r.untracked = &untracked{top: r.Top, byFolder: map[string]*Ignores{}}
	}
	if !r.untracked.ignores(filepath.Dir(path)).Match(path, isFolder) {
		return false
	}
	if r.untracked.tracked == nil {
		r.untracked.tracked = Tracked(r.Top, readFile(IndexFile(r.Top)))
	}
	return !r.untracked.tracked[path]
}

func (u *untracked) ignores(folder string) *Ignores {
	ignores, known := u.byFolder[folder]
	if !known && len(folder) >= len(u.top) {
		if folder != u.top {
			ignores = u.ignores(filepath.Dir(folder))
		}
		ignores = ignores.With(folder, string(readFile(filepath.Join(folder, ".gitignore"))))
		u.byFolder[folder] = ignores
	}
	return ignores
}
