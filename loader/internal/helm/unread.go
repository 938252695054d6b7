package helm

import (
	"cmp"
	"slices"
	"strings"

	helmchart "github.com/kubetaint/kubetaint/loader/internal/helm/chart"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/spell"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
	"github.com/kubetaint/kubetaint/loader/internal/helm/flow"
)

// written is a tolerations value in one layer.
type written struct {
	layer
	path      []string
	key, node *tree.Node
}

// writtenValues returns the values whose key is "tolerations" or close to it, from the weakest layer to the strongest.
func (r *release) writtenValues() []written {
	if r.written != nil {
		return r.written
	}
	r.written = []written{}
	for _, layer := range r.layers() {
		layer.root.Walk(func(at tree.Visit) bool {
			named := entry.NamesTolerations(at.Name()) || entry.Misspelt(at.Name())
			if named {
				r.written = append(r.written, written{layer, slices.Concat(layer.prefix, at.Path), at.Key, at.Node})
			}
			return !named
		})
	}
	return r.written
}

func holdsEntries(node *tree.Node) bool {
	return entry.ListLike(node) || entry.Like(node) || node.Is(tree.String) && strings.Contains(node.Text, ":") && mayHoldEntries(node.Text)
}

// reportUnread finds the values that nothing can read. One key that stands at several paths must be unread at each.
func (r *release) reportUnread() {
	var unread []written
	read, anchors := map[model.Position]bool{}, map[model.Position]bool{}
	for _, value := range r.writtenValues() {
		definesAnchor := value.node.Anchored && !anchors[value.node.Span.Position()]
		anchors[value.node.Span.Position()] = true
		if definesAnchor || !r.shouldBeRead(value) || r.isRead(value.path) {
			read[value.key.Span.Position()] = value.key.Span.File() != ""
		} else {
			unread = append(unread, value)
		}
	}
	for _, value := range unread {
		if read[value.key.Span.Position()] {
			continue
		}
		dotted, span := setPath(value.path), value.key.Span
		if span.File() == "" {
			span = helmchart.Anchor(r.FS, r.Chart).Near(span.Origin().Note)
		}
		r.result.Unread = append(r.result.Unread, model.UnreadValue{
			Path: dotted, Span: span.Within(setPath(value.path[len(value.prefix):])), Own: !value.user, Meant: r.meant(dotted),
			Doubtful: r.mayBeFor(value.path, func(d dependency) bool { return d.chart != nil && d.chart.standIn }),
		})
	}
}

func (r *release) shouldBeRead(value written) bool {
	if r.mayBeFor(value.path, func(d dependency) bool { return d.chart == nil || d.imports }) {
		return false
	}
	if value.user {
		return holdsEntries(value.node) && !slices.Contains(r.Shared, value.key.Span.File())
	}
	// A chart from elsewhere answers for its own values, and a field that is filled from the wrong one is reported there.
	ours := value.key.Span.Origin().Member == "" || len(value.prefix) == 0
	offered := holdsEntries(value.node) || value.node.Empty() && (value.node.Is(tree.List) || !entry.Misspelt(value.key.Text))
	return ours && offered && !value.foreign && !r.misfilled
}

// mayBeFor reports whether a value is meant for a subchart of some sort, as a global one may always be.
func (r *release) mayBeFor(value []string, chosen func(dependency) bool) bool {
	for _, chart := range r.chart.reads().scopes {
		for _, dependency := range chart.dependencies() {
			inside := flow.Use{Path: append(slices.Clone(chart.Prefix), dependency.name), Whole: true}.Covers(value)
			if chosen(dependency) && (inside || slices.Contains(value, "global")) {
				return true
			}
		}
	}
	return false
}

func (r *release) isRead(value []string) bool {
	reads := r.chart.reads()
	return reads.covers(reads.ofPods, value) || reads.covers(reads.others(), value) ||
		slices.ContainsFunc(r.layers(), func(l layer) bool { return l.user && reads.covers(reads.usesInStrings(l.root), value) })
}

// meant returns the one value that a path is close to, or else the nearest few.
func (r *release) meant(dotted string) []string {
	var paths []string
	for _, list := range r.chart.reads().lists() {
		paths = append(paths, setPath(list))
	}
	for _, use := range r.chart.reads().ofPods {
		if list := listOf(use.Path); use.Whole && slices.Contains(list, flow.Any) && !slices.Contains(paths, setPath(list)) {
			paths = append(paths, setPath(list))
		}
	}
	distance := func(path string) int { return spell.Distance(spell.Fold(path), spell.Fold(dotted)) }
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	if len(paths) > 0 && distance(paths[0]) <= 2 {
		return paths[:1]
	}
	return paths[:min(len(paths), 3)]
}
