package tree

import "sync"

// Arena lends the memory of one small document at a time. Most documents are done with as soon as they have been read,
// and allocating their nodes anew is a fifth of the time of a run over plain manifests.
type Arena struct {
	nodes [1024]Node
	pairs [512]Pair
	// usedNodes and usedPairs count what has been lent.
	usedNodes, usedPairs int
}

var arenas = sync.Pool{New: func() any { return &Arena{} }}

// NewArena returns an arena that is lent to no one.
func NewArena() *Arena { return arenas.Get().(*Arena) }

// Release takes the memory back. No node that was parsed into it may be used afterwards.
func (a *Arena) Release() {
	clear(a.nodes[:a.usedNodes])
	clear(a.pairs[:a.usedPairs])
	a.usedNodes, a.usedPairs = 0, 0
	arenas.Put(a)
}

// node returns nil if the arena is nil or full.
func (a *Arena) node() *Node {
	if a == nil || a.usedNodes == len(a.nodes) {
		return nil
	}
	a.usedNodes++
	return &a.nodes[a.usedNodes-1]
}

// copyOf returns a copy that has no room to grow into its neighbour.
func (a *Arena) copyOf(pairs []Pair) []Pair {
	if a == nil || a.usedPairs+len(pairs) > len(a.pairs) {
		return append(make([]Pair, 0, len(pairs)), pairs...)
	}
	start := a.usedPairs
	a.usedPairs += copy(a.pairs[start:], pairs)
	return a.pairs[start:a.usedPairs:a.usedPairs]
}
