package tree

import "slices"

// ListRule says what a merge does where both sides have a list.
type ListRule int

// The rules.
const (
	ReplaceLists ListRule = iota
	AppendLists
	// MergeItems merges by index, as --set does.
	MergeItems
)

// Merge lays one tree over another, and changes neither.
func Merge(weak, strong *Node, lists ListRule) *Node {
	switch {
	case strong == nil, strong.Is(Null) && weak != nil && lists != ReplaceLists:
		return weak
	case weak.Is(Map) && strong.Is(Map):
		merged := *weak
		merged.Pairs = slices.Clone(weak.Pairs)
		for _, pair := range strong.Pairs {
			i := slices.IndexFunc(merged.Pairs, func(other Pair) bool { return other.Key.Text == pair.Key.Text })
			if i < 0 {
				merged.Pairs = append(merged.Pairs, pair)
				continue
			}
			pair.Value = Merge(merged.Pairs[i].Value, pair.Value, lists)
			merged.Pairs[i] = pair
		}
		return &merged
	case weak.Is(List) && strong.Is(List) && lists == AppendLists:
		merged := *weak
		merged.Items = slices.Concat(weak.Items, strong.Items)
		return &merged
	case weak.Is(List) && strong.Is(List) && lists == MergeItems:
		merged := *weak
		merged.Items = slices.Clone(weak.Items)
		for i, item := range strong.Items {
			if i < len(merged.Items) {
				merged.Items[i] = Merge(merged.Items[i], item, lists)
			} else {
				merged.Items = append(merged.Items, item)
			}
		}
		return &merged
	}
	return strong
}
