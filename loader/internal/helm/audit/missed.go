package audit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
	"github.com/kubetaint/kubetaint/loader/internal/helm/chart"
	"github.com/kubetaint/kubetaint/loader/internal/helm/flow"
	"github.com/kubetaint/kubetaint/loader/internal/helm/render"
	"github.com/kubetaint/kubetaint/loader/internal/helm/values"
)

// missedPods finds the pods that no value can give tolerations, when others get them from the user or from a probe.
func missedPods(release *render.Release, documents []*render.Document, probed trial) []model.MissedPod {
	objects := judge(release, documents, nil).objects
	probedDocuments := probed.receivers(probePrefix)
	isFromUser := func(t *model.Toleration) bool { return isUsers(release.Values, t) }
	isFromValues := func(t *model.Toleration) bool { return !release.Chart.InTemplate(t.Span) }

	// example names an object that does get tolerations, and given is the first toleration that the user gave.
	var example model.MissedPod
	var given *model.Toleration
	var unreached []*render.Document
	for _, document := range documents {
		isReached := slices.Contains(probedDocuments, document.ID)
		for _, object := range objects[document.ID] {
			if found := findEntry(object, isFromUser); found != nil && given == nil && !release.Sample {
				given = found
				example = model.MissedPod{Reached: object.ObjectRef, SetAt: found.Span}
			}
			isReached = isReached || findEntry(object, isFromValues) != nil
			if isReached && example.Reached.Kind == "" {
				example.Reached = object.ObjectRef
			}
		}
		if !isReached {
			unreached = append(unreached, document)
		}
	}
	if example.Reached.Kind == "" {
		return nil
	}

	var missed []model.MissedPod
	for _, document := range unreached {
		for _, object := range objects[document.ID] {
			if needsTolerations(object, given) && !mayTakeTolerations(release, document.Template, object) {
				example.Object = object
				example.Test = document.IsTest()
				missed = append(missed, example)
			}
		}
	}
	return missed
}

func isUsers(stack *values.Stack, toleration *model.Toleration) bool {
	isFromFlag := toleration.Span.Origin().Note != ""
	return isFromFlag || slices.ContainsFunc(stack.Tolerations, func(value values.Written) bool {
		return value.User && value.Key.Span.File() == toleration.Span.File()
	})
}

// needsTolerations is false for pods that already tolerate every key, or the key that the user gave.
func needsTolerations(object *model.Object, given *model.Toleration) bool {
	suffices := func(t *model.Toleration) bool {
		hasGivenKey := given != nil && t.Key.Text == given.Key.Text
		return t.Key.Text == "" || hasGivenKey
	}
	return len(object.Pods) > 0 && !object.IsEstimated() && len(object.Misplaced) == 0 && findEntry(object, suffices) == nil
}

// passthrough matches the names of values that are pasted into a pod spec, or are whole objects.
var passthrough = regexp.MustCompile(`(?i)oleration|spec$|overrides$|patch|scheduling|placement|` +
	`^pod(config|options|template|extra)|extra(pod|object|manifest|deploy|resource|template|field)`)

// mayTakeTolerations reports whether the part of a template that gives an object prints a value that could hold some.
func mayTakeTolerations(release *render.Release, template *chart.File, object *model.Object) bool {
	reads := release.Chart.Reads()
	if isUnknown := !reads.PodTemplates[template] || !release.Chart.InTemplate(object.Span); isUnknown {
		return true
	}
	first, last := template.DocumentAround(object.Span)
	return slices.ContainsFunc(reads.ByTemplate[template], func(use flow.Use) bool {
		isElsewhere := use.Line != 0 && (use.Line < first || use.Line > last)
		if !use.Whole || isElsewhere {
			return false
		}
		printsAllValues := len(use.Path) == 0
		if printsAllValues || use.Field == "tolerations" || fillsEntry(use, template.Text(), first) {
			return true
		}
		coversList := slices.ContainsFunc(release.Values.Tolerations, func(value values.Written) bool { return use.Covers(value.Path) })
		return coversList || slices.ContainsFunc(use.Path, passthrough.MatchString)
	})
}

// fillsEntry reports whether a use fills a field of a toleration that is spelt out in the document that starts at a line.
func fillsEntry(use flow.Use, text *tree.Text, firstLine int) bool {
	before := text.Content[text.Offset(firstLine, 1):text.Offset(max(use.Line, firstLine), 1)]
	_, sinceKey, found := strings.Cut(before, "tolerations:")
	return found && slices.Contains(entry.TolerationFields, use.Field) && !strings.Contains(sinceKey, "name:")
}
