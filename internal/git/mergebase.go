package git

import (
	"cmp"
	"slices"
)

// MergeBase finds the latest commit that HEAD shares with the revision of a name, as git merge-base does.
func MergeBase(top, name string) (*Revision, error) {
	r, err := open(top)
	if err != nil {
		return nil, err
	}
	head, err := r.resolve("HEAD")
	if err != nil {
		return nil, &RevisionError{"HEAD", err}
	}
	base, err := r.resolve(name)
	if err == nil {
		base, err = r.mergeBase(head, base)
	}
	if err != nil {
		return nil, &RevisionError{name, err}
	}
	return &Revision{Top: top, Commit: base.hash.String(), repository: r}, nil
}

// reach says from where a commit can be reached.
type reach uint8

const (
	fromHead reach = 1 << iota
	fromOther
	// fromShared marks an ancestor of a commit that both sides have, which cannot be the latest such.
	fromShared
)

func (r *repository) mergeBase(head, other *commit) (*commit, error) {
	shared, cutOff, err := r.sharedCommits(head, other)
	if err != nil {
		return nil, err
	}
	// Where clocks disagree, an ancestor may be found before its descendant.
	var best *commit
	for _, candidate := range shared {
		if best == nil {
			best = candidate
			continue
		}
		both, _, err := r.sharedCommits(best, candidate)
		if err != nil {
			return nil, err
		}
		if slices.Contains(both, best) {
			best = candidate
		}
	}
	switch {
	case best != nil:
		return best, nil
	case cutOff:
		return nil, ErrShallow
	}
	return nil, ErrUnrelated
}

// sharedCommits walks back from two commits, newest first, and stops where their histories have met.
func (r *repository) sharedCommits(head, other *commit) (shared []*commit, cutOff bool, err error) {
	reached := map[*commit]reach{}
	var queue []*commit
	visit := func(c *commit, from reach) {
		if reached[c]&from != from {
			reached[c] |= from
			at, _ := slices.BinarySearchFunc(queue, c, func(a, b *commit) int { return cmp.Or(cmp.Compare(b.time, a.time), -1) })
			queue = slices.Insert(queue, at, c)
		}
	}
	visit(head, fromHead)
	visit(other, fromOther)
	for slices.ContainsFunc(queue, func(c *commit) bool { return reached[c]&fromShared == 0 }) {
		c := queue[0]
		queue = queue[1:]
		from := reached[c]
		if from == fromHead|fromOther {
			shared = append(shared, c)
			from |= fromShared
		}
		if r.isCutOff(c) {
			cutOff = true
			continue
		}
		for _, hash := range c.parents {
			parent, err := r.commit(hash)
			if err != nil {
				return nil, false, err
			}
			visit(parent, from)
		}
	}
	return slices.Compact(shared), cutOff, nil
}
