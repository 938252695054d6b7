package helm

import (
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
)

// checkReplacedLists checks the user's lists that a later values file replaces, since no render shows them.
func (r *release) checkReplacedLists() {
	for _, value := range r.writtenValues() {
		isUsersList := value.user && entry.ListLike(value.node) && value.key.Span.File() != ""
		if !isUsersList || slices.ContainsFunc(value.path, isIndex) || !r.isReplaced(value) {
			continue
		}
		list := entry.Tolerations(tree.Pair{Key: value.key, Value: value.node}, r.Reader.Comparisons)
		list.Filter = true
		if !hasMalformedEntry(list) || r.wouldBeRefused(value) {
			object := &model.Object{ObjectRef: model.ObjectRef{Via: r.Reader.Via}, Span: value.key.Span, Lists: []model.TolerationList{list}}
			r.result.Objects = append(r.result.Objects, object)
		}
	}
}

// isReplaced reports whether a stronger layer sets a value, or sets something above it to what is not a map.
func (r *release) isReplaced(value written) bool {
	layers := r.layers()
	own := slices.IndexFunc(layers, func(l layer) bool { return l.root == value.root })
	for _, stronger := range layers[own+1:] {
		for depth := 1; depth <= len(value.path); depth++ {
			node := stronger.at(value.path[:depth])
			// A --set of one index changes the list and does not replace it.
			if node != nil && !node.Is(tree.Map) && slices.Contains(r.Values, stronger.root) {
				return true
			}
		}
	}
	return false
}

// wouldBeRefused renders with a value in force, since a template may mend what looks wrong, as by quoting it.
func (r *release) wouldBeRefused(value written) bool {
	switches := r.switches(value.path)
	with := r.try(append(slices.Clone(switches), override{value.path, helmValue(value.node, nil)})...)
	without := r.try(append(switches, override{value.path, []any{}})...)
	return len(with.beyond(without)) > 0
}
