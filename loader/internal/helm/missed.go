package helm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
	"github.com/kubetaint/kubetaint/loader/internal/helm/flow"
)

// reportMissed finds the pods that no value can give tolerations, when others get them from the user or from a probe.
func (r *release) reportMissed(documents []*document, probed trial) {
	real, byProbe := r.judge(documents, nil), probed.receivers(probePrefix)
	var example model.MissedPod
	var given *model.Toleration
	var unreached []*document
	for _, document := range documents {
		reached := slices.Contains(byProbe, document.id)
		for _, object := range real.objects[document.id] {
			if entry := findEntry(object, r.fromUser); entry != nil && given == nil && !r.Sample {
				given, example = entry, model.MissedPod{Reached: object.ObjectRef, SetAt: entry.Span}
			}
			reached = reached || findEntry(object, func(entry *model.Toleration) bool { return !r.isTemplate(entry.Span) }) != nil
			if reached && example.Reached.Kind == "" {
				example.Reached = object.ObjectRef
			}
		}
		if !reached {
			unreached = append(unreached, document)
		}
	}
	for _, document := range unreached {
		for _, object := range real.objects[document.id] {
			needsNone := findEntry(object, func(entry *model.Toleration) bool {
				return entry.Key.Text == "" || given != nil && entry.Key.Text == given.Key.Text
			}) != nil
			if example.Reached.Kind != "" && len(object.Pods) > 0 && len(object.Misplaced) == 0 && !needsNone && !r.mayTakeTolerations(document, object) {
				example.Object, example.Test = object, strings.Contains(document.root.Scalar("metadata", "annotations", "helm.sh/hook"), "test")
				r.result.Missed = append(r.result.Missed, example)
			}
		}
	}
}

func (r *release) fromUser(entry *model.Toleration) bool {
	return entry.Span.Origin().Note != "" || slices.ContainsFunc(r.writtenValues(), func(value written) bool {
		return value.user && value.key.Span.File() == entry.Span.File()
	})
}

// passthrough matches the names of values that are pasted into a pod spec, or are whole objects.
var passthrough = regexp.MustCompile(`(?i)oleration|spec$|overrides$|patch|scheduling|placement|^pod(config|options|template|extra)|extra(pod|object|manifest|deploy|resource|template|field)`)

// mayTakeTolerations reports whether the part of a template that gives an object prints a value that could hold some.
func (r *release) mayTakeTolerations(document *document, object *model.Object) bool {
	first, last := document.template.documentAround(object.Span)
	text := document.template.text()
	spellsEntry := func(use flow.Use) bool {
		before := text.Content[text.Offset(first, 1):text.Offset(max(use.Line, first), 1)]
		_, after, found := strings.Cut(before, "tolerations:")
		return found && slices.Contains(entry.TolerationFields, use.Field) && !strings.Contains(after, "name:")
	}
	return slices.ContainsFunc(r.chart.reads().byTemplate[document.template], func(use flow.Use) bool {
		if !use.Whole || use.Line != 0 && (use.Line < first || use.Line > last) {
			return false
		}
		return len(use.Path) == 0 || use.Field == "tolerations" || spellsEntry(use) || slices.ContainsFunc(use.Path, passthrough.MatchString) ||
			slices.ContainsFunc(r.writtenValues(), func(value written) bool { return use.Covers(value.path) })
	}) || !r.chart.reads().podTemplates[document.template] || !r.isTemplate(object.Span)
}

// documentAround returns the lines of the template's document that holds a span, or all if the span is elsewhere.
func (f *file) documentAround(span model.Span) (first, last int) {
	text := f.text()
	for _, document := range text.Documents() {
		first, last = text.LineAt(document.Start), text.LineAt(document.End)
		if span.Exact() && span.File() == f.source.File && first <= span.Line && span.Line < last {
			return first, last
		}
	}
	return 1, text.LineAt(len(text.Content))
}
