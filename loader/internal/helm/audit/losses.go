package audit

import (
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/spell"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/helm/flow"
	"github.com/kubetaint/kubetaint/loader/internal/helm/values"
)

// selectors are the values whose conditions get wrapped round a tolerations block by mistake.
var selectors = []string{"nodeSelector", "affinity", "nodeAffinity"}

func setsSelector(change values.Override) bool {
	return change.Value != nil && slices.Contains(selectors, change.Path[len(change.Path)-1])
}

// selectorGuard returns the condition that wants a selector before a site's list is printed, or the zero span.
func selectorGuard(s site) model.Span {
	for _, change := range s.on.changes() {
		for _, guard := range s.use.Guards {
			tests := slices.ContainsFunc(guard.Paths, flow.Use{Path: change.Path}.Covers)
			if tests && setsSelector(change) && slices.ContainsFunc(guard.Paths, func(path []string) bool { return len(path) == len(change.Path) }) {
				return guard.Site.Span()
			}
		}
	}
	return model.Span{}
}

// blameSelectorGuard reports a list that is left out of a pod which has no selector, and whether it is.
func (a *Auditor) blameSelectorGuard(s site, with func(...values.Override) trial) bool {
	guard := selectorGuard(s)
	if guard.IsZero() {
		return false
	}
	changes := s.on.changes()
	selector := changes[slices.IndexFunc(changes, setsSelector)]
	without := with(s.probe.set(), values.Override{Path: selector.Path, Value: map[string]any{}})
	if !without.isClean() || without.mentions(s) || len(without.objects) == 0 {
		return false
	}
	broken := s.blame("it is left out unless "+tree.Dotted(selector.Path)+" is set too, because its block is inside this condition",
		"end this condition before the tolerations block")
	broken.Span = guard
	a.addBreak(s, broken, true)
	return true
}

// blameLoss reports a probe that has come out as Go's text or without a field, and whether it has.
func (a *Auditor) blameLoss(s site, probed trial) bool {
	if probed.printsGoMap(s) {
		a.addBreak(s, s.blame("it is printed as Go's map[...] text, which nothing can read back", "print it with toYaml or toJson"), true)
		return true
	}
	printed := probed.entryOf(s.template, s.probe.gave)
	if printed == nil {
		return false
	}
	dropped := droppedFields(s.probe.entry(), printed)
	if len(dropped) == 0 {
		return false
	}
	broken := s.blame("its entries reach the pod without their "+spell.Join(dropped, "and"), "print the whole list with toYaml, or add the missing field")
	broken.Span = a.lineBefore(s, dropped[0]).Or(broken.Span)
	node := a.release.Values.Effective(s.probe.path)
	losesEntries := slices.ContainsFunc(node.Elements(), func(item *tree.Node) bool {
		return slices.ContainsFunc(dropped, func(field string) bool { return item.Scalar(field) != "" && item.Scalar(field) != model.Equal })
	})
	// A list that is written without the field follows the chart's own form.
	if losesEntries || node.Empty() {
		a.addBreak(s, broken, losesEntries)
	}
	return true
}

var entryFields = []string{"key", "operator", "value", "effect"}

// droppedFields returns the fields that an entry was written with and has come out without.
func droppedFields(written, printed *model.Toleration) (dropped []string) {
	in := []model.Field{written.Key, written.Operator, written.Value, written.Effect}
	out := []model.Field{printed.Key, printed.Operator, printed.Value, printed.Effect}
	for i, name := range entryFields {
		// A template that writes Exists means to tolerate any value.
		isMeant := name == "value" && printed.Operator.Is(model.Exists)
		if in[i].Filled() && out[i].Is("") && !isMeant {
			dropped = append(dropped, name)
		}
	}
	return dropped
}

// lineBefore returns the action after which a loop should have printed a field, or the zero span.
func (a *Auditor) lineBefore(s site, missing string) (span model.Span) {
	for _, field := range entryFields[:slices.Index(entryFields, missing)] {
		for _, use := range a.release.Chart.Reads().Printers(s.template, s.use.Scope) {
			if other := (site{template: s.template, use: use}); other.place() == s.place() && use.Path[len(use.Path)-1] == field {
				span = use.Site.Span()
			}
		}
	}
	return span
}

// mentions reports whether a site's probe is anywhere in what its template has printed.
func (t trial) mentions(s site) bool { return strings.Contains(t.outputs[s.template], s.probe.key) }

func (t trial) printsGoMap(s site) bool {
	return strings.Contains(t.outputs[s.template], "map[effect:NoSchedule key:"+s.probe.key)
}

// delivers reports whether a site's template has given its probe whole, and has no fault.
func (t trial) delivers(s site) bool {
	isWhole := func(printed *model.Toleration) bool {
		return s.probe.gave(printed) && len(droppedFields(s.probe.entry(), printed)) == 0
	}
	hasFault := slices.ContainsFunc(t.faults, func(f fault) bool { return f.template == s.template })
	return !hasFault && !t.printsGoMap(s) && t.entryOf(s.template, isWhole) != nil
}
