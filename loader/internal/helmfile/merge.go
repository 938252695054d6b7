package helmfile

import (
	"slices"

	"github.com/kubetaint/kubetaint/internal/tree"
)

// listRule says what a merge does where both sides have a list.
type listRule int

const (
	replaceLists listRule = iota
	appendLists
	// mergeItems merges by index, as --set does.
	mergeItems
)

// merge lays one tree over another, and changes neither.
func merge(weak, strong *tree.Node, lists listRule) *tree.Node {
	switch {
	case strong == nil, strong.Is(tree.Null) && weak != nil && lists != replaceLists:
		return weak
	case weak.Is(tree.Map) && strong.Is(tree.Map):
		merged := *weak
		merged.Pairs = slices.Clone(weak.Pairs)
		for _, pair := range strong.Pairs {
			i := slices.IndexFunc(merged.Pairs, func(other tree.Pair) bool { return other.Key.Text == pair.Key.Text })
			if i < 0 {
				merged.Pairs = append(merged.Pairs, pair)
				continue
			}
			pair.Value = merge(merged.Pairs[i].Value, pair.Value, lists)
			merged.Pairs[i] = pair
		}
		return &merged
	case weak.Is(tree.List) && strong.Is(tree.List) && lists == appendLists:
		merged := *weak
		merged.Items = slices.Concat(weak.Items, strong.Items)
		return &merged
	case weak.Is(tree.List) && strong.Is(tree.List) && lists == mergeItems:
		merged := *weak
		merged.Items = slices.Clone(weak.Items)
		for i, item := range strong.Items {
			if i < len(merged.Items) {
				merged.Items[i] = merge(merged.Items[i], item, lists)
			} else {
				merged.Items = append(merged.Items, item)
			}
		}
		return &merged
	}
	return strong
}

// without returns a map less the fields that are dropped.
func without(node *tree.Node, drop func(tree.Pair) bool) *tree.Node {
	if !node.Is(tree.Map) {
		return node
	}
	rest := *node
	rest.Pairs = slices.DeleteFunc(slices.Clone(node.Pairs), drop)
	return &rest
}

// entries returns the items of a list. A list that is not known has one item, which is not known.
func entries(list *tree.Node) []*tree.Node {
	if list.Undecided() {
		return []*tree.Node{list}
	}
	return list.Elements()
}
