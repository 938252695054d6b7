package git

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/kubetaint/kubetaint/internal/lazy"
)

// Reasons why a name gives no commit.
var (
	ErrUnknown   = errors.New("unknown revision")
	ErrAmbiguous = errors.New("more than one commit has a hash that starts so")
	// ErrShallow is also the reason for any ref or hash that a shallow clone does not have, since it may exist upstream.
	ErrShallow   = errors.New("the shallow clone lacks it")
	ErrUnrelated = errors.New("it shares no history with HEAD")
)

// RevisionError is a name that gave no commit. Tell its reasons apart with errors.Is.
type RevisionError struct {
	Name   string
	Reason error
}

func (e *RevisionError) Error() string { return fmt.Sprintf("%q: %v", e.Name, e.Reason) }
func (e *RevisionError) Unwrap() error { return e.Reason }

var (
	revisionSyntax = lazy.MustCompile(`^([^~^:{}]+)((?:\^\{(?:commit)?\}|[~^]\d*)*)$`)
	stepSyntax     = lazy.MustCompile(`\^\{\w*\}|([~^])(\d*)`)
	hashSyntax     = lazy.MustCompile(`^[0-9a-fA-F]{4,40}$`)
	// rootRefSyntax matches the refs that lie outside refs/, such as ORIG_HEAD.
	rootRefSyntax = lazy.MustCompile(`^[A-Z_]*HEAD$`)
)

// Resolve finds the commit that a ref or a hash names, after any steps such as ~2 and ^.
func Resolve(top, name string) (*Revision, error) {
	r, err := open(top)
	if err != nil {
		return nil, err
	}
	found, err := r.resolve(name)
	if err != nil {
		return nil, &RevisionError{name, err}
	}
	return &Revision{Top: top, Commit: found.hash.String()}, nil
}

func (r *repository) resolve(name string) (*commit, error) {
	parts := revisionSyntax.FindStringSubmatch(name)
	if parts == nil || strings.Contains(name, "..") {
		return nil, ErrUnknown
	}
	c, err := r.named(parts[1])
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		if len(r.shallow) > 0 {
			return nil, ErrShallow
		}
		return nil, ErrUnknown
	}
	for _, step := range stepSyntax.FindAllStringSubmatch(parts[2], -1) {
		if err == nil {
			c, err = r.step(c, step[1], step[2])
		}
	}
	return c, err
}

// named tries a whole hash, then refs in git's order, then a short hash.
func (r *repository) named(name string) (*commit, error) {
	if name == "@" {
		name = "HEAD"
	}
	if plumbing.IsHash(name) {
		return r.commit(plumbing.NewHash(name))
	}
	for _, rule := range plumbing.RefRevParseRules {
		full := fmt.Sprintf(rule, name)
		if !strings.HasPrefix(full, "refs/") && !rootRefSyntax.MatchString(full) {
			continue
		}
		if ref, err := storer.ResolveReference(r.refs, plumbing.ReferenceName(full)); err == nil {
			return r.commit(ref.Hash())
		}
	}
	if hashSyntax.MatchString(name) {
		return r.abbreviated(strings.ToLower(name))
	}
	return nil, plumbing.ErrObjectNotFound
}

// abbreviated finds the one commit whose hash starts with some digits. Files and trees that do so too do not count.
func (r *repository) abbreviated(digits string) (*commit, error) {
	prefix, _ := hex.DecodeString(digits[:len(digits)/2*2]) // the digits are valid
	var found *commit
	for _, store := range r.stores {
		hashes, err := store.HashesWithPrefix(prefix)
		if err != nil {
			return nil, err
		}
		for _, hash := range hashes {
			if !strings.HasPrefix(hash.String(), digits) {
				continue
			}
			if c, err := r.commit(hash); err == nil {
				if found != nil && found != c {
					return nil, ErrAmbiguous
				}
				found = c
			}
		}
	}
	if found == nil {
		return nil, plumbing.ErrObjectNotFound
	}
	return found, nil
}

// step goes to a commit's nth parent (^n) or its nth ancestor by first parents (~n).
func (r *repository) step(c *commit, operator, digits string) (_ *commit, err error) {
	n := 1
	if digits != "" {
		if n, err = strconv.Atoi(digits); err != nil {
			return nil, ErrUnknown
		}
	}
	if operator == "^" && n > 0 {
		return r.parent(c, n)
	}
	for ; operator == "~" && n > 0 && err == nil; n-- {
		c, err = r.parent(c, 1)
	}
	return c, err
}

func (r *repository) parent(c *commit, n int) (*commit, error) {
	switch {
	case n > len(c.parents):
		return nil, ErrUnknown
	case r.isCutOff(c):
		return nil, ErrShallow
	}
	return r.commit(c.parents[n-1])
}
