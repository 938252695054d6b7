package helm

import (
	"fmt"
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/helm/flow"
)

// neighbours are the fields of a pod spec that get mixed up with tolerations when a block is copied.
var neighbours = []string{
	"affinity", "nodeSelector", "topologySpreadConstraints", "imagePullSecrets", "securityContext", "podSecurityContext",
	"resources", "volumes", "hostAliases", "podAnnotations", "podLabels", "priorityClassName",
}

// reportMisfilled finds a tolerations field that is filled from another value, and another field that is filled from tolerations.
func (r *release) reportMisfilled() {
	uses := r.chart.reads().ofPods
	for _, use := range uses {
		if !use.Whole || len(use.Path) == 0 {
			continue
		}
		name := use.Path[len(use.Path)-1]
		intoTolerations := use.Field == "tolerations" && slices.Contains(neighbours, name)
		if !intoTolerations && (name != "tolerations" || !slices.Contains(neighbours, use.Field)) {
			continue
		}
		// A helper that is handed several values may print the right one.
		if slices.ContainsFunc(uses, func(other flow.Use) bool {
			return other.Site == use.Site && (len(other.Path) == 0 || other.Path[len(other.Path)-1] == use.Field || intoTolerations && listOf(other.Path) != nil)
		}) {
			continue
		}
		meant := append(slices.Clone(use.Path[:len(use.Path)-1]), "tolerations")
		r.misfilled = true
		r.result.Breaks = append(r.result.Breaks, model.TemplateBreak{
			Span: use.Site.Span(), Path: setPath(meant), SetAt: r.setAt(meant),
			Outcome: fmt.Sprintf("the field %s is filled from %s", use.Field, setPath(use.Path)), Hint: "print the value that belongs to this field",
		})
	}
}

// setAt returns where the user fills a value in, if they do.
func (r *release) setAt(path []string) model.Span {
	if node, user := r.effective(path, true); user && !node.Empty() {
		return node.Span
	}
	return model.Span{}
}

// reportWrongGuards finds a list that is printed only if another is set, and confirms it with two renders.
func (r *release) reportWrongGuards(offered []probe) {
	for _, printed := range offered {
		tried := map[string]bool{}
		for _, use := range r.chart.reads().printers(nil, printed.path) {
			for _, guard := range use.Guards {
				tests := func(p probe) bool {
					return slices.ContainsFunc(guard.Paths, func(path []string) bool { return slices.Equal(listOf(path), p.path) })
				}
				if index := slices.IndexFunc(offered, tests); index >= 0 && !tests(printed) && !tried[offered[index].key] {
					tried[offered[index].key] = true
					r.confirmGuard(guard, printed, offered[index])
				}
			}
		}
	}
}

func (r *release) confirmGuard(guard flow.Guard, printed, tested probe) {
	byDefault, _ := r.effective(tested.path, false)
	mayBeSwitch := byDefault.Is(tree.Null) && tested.path[len(tested.path)-1] != "tolerations" && len(r.chart.reads().printers(nil, tested.path)) == 0
	if !byDefault.Empty() || mayBeSwitch {
		return
	}
	others := append(r.switches(printed.path), printed.set())
	alone, both := r.try(append(slices.Clone(others), tested.cleared())...), r.try(append(others, tested.set())...)
	if alone.failed != nil || len(alone.faults) > 0 || len(both.receivers(printed.key)) <= len(alone.receivers(printed.key)) {
		return
	}
	broken := model.TemplateBreak{
		Span: guard.Site.Span(), Path: setPath(printed.path), Hint: "test " + setPath(printed.path) + " here",
		Outcome: fmt.Sprintf("it is left out unless %s is set too, because this condition tests that list", setPath(tested.path)),
	}
	if r.setAt(tested.path).IsZero() {
		broken.SetAt = r.setAt(printed.path)
	}
	r.result.Breaks = append(r.result.Breaks, broken)
}
