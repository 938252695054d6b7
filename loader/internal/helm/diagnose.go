package helm

import (
	"fmt"
	"slices"
	"strings"

	helmchart "github.com/kubetaint/kubetaint/loader/internal/helm/chart"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
)

// setAsideCulprits finds the tolerations values that break the release, says whether the value or the template is at
// fault, and empties them so that the rest can be checked. It reports whether there were any.
func (r *release) setAsideCulprits(real trial) bool {
	if !slices.ContainsFunc(real.faults, func(f fault) bool { return !f.misplaced }) {
		return false
	}
	var set []probe
	var cleared []override
	for _, p := range r.offered() {
		if node, _ := r.effective(p.path, true); !node.Empty() {
			set, cleared = append(set, p), append(cleared, p.cleared())
		}
	}
	if len(set) == 0 {
		return false
	}
	control := r.try(cleared...)
	var culprits []override
	for i, p := range set {
		others := slices.Delete(slices.Clone(cleared), i, i+1)
		faults := slices.DeleteFunc(r.try(others...).beyond(control), func(f fault) bool { return f.misplaced })
		if len(faults) > 0 && r.blame(p, faults, others, control) {
			culprits = append(culprits, p.cleared())
		}
	}
	r.setAside = append(r.setAside, culprits...)
	return len(culprits) > 0
}

// blame tries a probe in place of a value that gives faults. It leaves alone what the rendered object will show.
func (r *release) blame(p probe, faults []fault, others []override, control trial) bool {
	node, _ := r.effective(p.path, true)
	key := r.keyOf(p.path)
	probed := r.try(append(slices.Clone(others), p.set())...)
	templateFault := len(probed.beyond(control)) > 0 && !r.takesAnotherShape(p, others, control)
	list := model.TolerationList{Span: key.Span}
	if node.Is(tree.List) {
		list = entry.Tolerations(tree.Pair{Key: key, Value: node}, r.Reader.Comparisons)
	}
	switch {
	case templateFault:
		for _, f := range faults {
			r.reportBreak(p.path, f, node.Span)
		}
	case node.Is(tree.String) && p.declared == tree.List && strings.HasPrefix(strings.TrimSpace(node.Text), "- ") && key.Span.File() != "":
		list.Defects = []model.Defect{{Span: key.Span, Message: setPath(p.path) + " must be a list, but it is a string", Hint: `remove the "|" after the key`}}
	case !slices.ContainsFunc(faults, func(f fault) bool { return f.fatal }):
		return false
	case hasMalformedEntry(list):
	case node.Is(tree.List) && p.declared != tree.String && len(probed.faults) == 0:
		r.reportBreak(p.path, faults[0], node.Span)
	default:
		list.Defects = []model.Defect{wrongShape(p, key, node, faults[0])}
	}
	if key.Span.File() != "" {
		r.result.Objects = append(r.result.Objects, &model.Object{ObjectRef: model.ObjectRef{Via: r.Reader.Via}, Span: key.Span, Lists: []model.TolerationList{list}})
	} else if !templateFault {
		r.reportBreak(p.path, faults[0], node.Span)
	}
	return true
}

func hasMalformedEntry(list model.TolerationList) bool {
	return slices.ContainsFunc(list.Entries, func(e model.Toleration) bool { return len(e.Defects) > 0 })
}

func wrongShape(p probe, key, node *tree.Node, f fault) model.Defect {
	defect := model.Defect{Span: key.Span, Message: fmt.Sprintf("this chart does not take %s as %s (%s)", setPath(p.path), node.Kind, f.outcome)}
	switch {
	case node.Is(tree.String) && p.declared == tree.String:
		defect.Message = fmt.Sprintf("the text of %s is not a list of tolerations (%s)", setPath(p.path), f.outcome)
		defect.Hint = "mend the YAML inside the string"
	case node.Is(tree.List):
		defect.Hint = fmt.Sprintf(`the chart may want a block string: write "%s: |" above the entries`, key.Text)
	default:
		defect.Hint = `write each entry as a list item that starts with "- "`
	}
	return defect
}

// keyOf returns the key of a value in the strongest layer that has it.
func (r *release) keyOf(path []string) *tree.Node {
	for _, value := range slices.Backward(r.writtenValues()) {
		if slices.Equal(value.path, path) {
			return value.key
		}
	}
	return tree.NewString(path[len(path)-1], helmchart.Anchor(r.FS, r.Chart))
}
