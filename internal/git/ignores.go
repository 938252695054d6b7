package git

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// Patterns reads the text of a folder's .gitignore.
func Patterns(folder, text string) (patterns []gitignore.Pattern) {
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, Steps(folder)))
		}
	}
	return patterns
}

// Steps splits a path as patterns take it.
func Steps(path string) []string { return strings.Split(filepath.ToSlash(path), "/") }

// ignores is what the work tree keeps out of git.
type ignores struct {
	top      string
	tracked  map[string]bool
	patterns map[string][]gitignore.Pattern
}

// IsIgnored reports whether the work tree keeps a path out of git. Such a file is no part of any change.
func (r *Revision) IsIgnored(path string, isFolder bool) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.ignores == nil {
		r.ignores = &ignores{top: r.Top, patterns: map[string][]gitignore.Pattern{}}
	}
	if !gitignore.NewMatcher(r.ignores.of(filepath.Dir(path))).Match(Steps(path), isFolder) {
		return false
	}
	if r.ignores.tracked == nil {
		r.ignores.tracked = Tracked(r.Top)
	}
	return !r.ignores.tracked[path]
}

func (i *ignores) of(folder string) []gitignore.Pattern {
	patterns, known := i.patterns[folder]
	if !known && len(folder) >= len(i.top) {
		patterns = Patterns(folder, string(readFile(filepath.Join(folder, ".gitignore"))))
		if folder != i.top {
			patterns = slices.Concat(i.of(filepath.Dir(folder)), patterns)
		}
		i.patterns[folder] = patterns
	}
	return patterns
}
