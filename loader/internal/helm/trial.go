package helm

import (
	"slices"
	"strings"

	helmchart "github.com/kubetaint/kubetaint/loader/internal/helm/chart"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
)

// override is a value laid over the release's own.
type override struct {
	path  []string
	value any
}

func (o override) apply(values map[string]any) {
	for _, step := range o.path[:len(o.path)-1] {
		inner, isMap := values[step].(map[string]any)
		if !isMap {
			inner = map[string]any{}
			values[step] = inner
		}
		values = inner
	}
	values[o.path[len(o.path)-1]] = o.value
}

// trial is what came of one render.
type trial struct {
	failed *failure
	// faults are what Helm or Kubernetes would refuse.
	faults  []fault
	objects map[documentID][]*model.Object
}

type fault struct {
	template *file
	// outcome ends the sentence "when the value is set, ...".
	outcome, hint string
	// fatal means that no object comes out. misplaced is for tolerations in the wrong place.
	fatal, misplaced bool
	span             model.Span
}

const usualPrinter = `print the list with toYaml and nindent, as in {{- toYaml . | nindent 8 }}`

// try renders the templates that may hold pods, with other values.
func (r *release) try(overrides ...override) trial {
	return r.judge(r.render(variant{only: r.podTemplates(), overrides: overrides}))
}

func (r *release) judge(documents []*document, failed *failure) trial {
	t := trial{failed: failed, objects: map[documentID][]*model.Object{}}
	if failed != nil && !failed.demanded && !failed.parsing && !failed.limit {
		t.faults = append(t.faults, fault{template: failed.template, outcome: "the render fails: " + failed.reason, fatal: true, span: failed.span})
	}
	for _, document := range documents {
		if document.root == nil {
			outcome := "what this template renders is not YAML: " + document.err.Message
			t.faults = append(t.faults, fault{template: document.template, outcome: outcome, hint: usualPrinter, fatal: true})
			continue
		}
		t.objects[document.id] = r.Reader.Document(document.root).Objects
		for _, object := range t.objects[document.id] {
			t.judgeObject(document.template, object)
		}
	}
	return t
}

func (t *trial) judgeObject(template *file, object *model.Object) {
	for _, defect := range object.Misplaced {
		t.faults = append(t.faults, fault{template: template, outcome: defect.Message, hint: defect.Hint, misplaced: true})
	}
	for _, list := range object.Lists {
		defects := slices.Clone(list.Defects)
		for _, entry := range list.Entries {
			defects = append(defects, entry.Defects...)
		}
		for _, defect := range defects {
			hint := usualPrinter
			if strings.HasSuffix(defect.Message, "entry is a list") {
				hint = "the list ends up inside another: join lists with concat, not append, and put no dash before one"
			}
			t.faults = append(t.faults, fault{template: template, outcome: "Kubernetes refuses " + object.Kind + ": " + defect.Message, hint: hint})
		}
	}
}

// beyond returns the faults that a control render, which differs in one value, does not have.
func (t trial) beyond(control trial) []fault {
	if control.failed != nil {
		return nil
	}
	type sort struct {
		template *file
		fatal    bool
	}
	allowed := map[sort]int{}
	for _, f := range control.faults {
		allowed[sort{f.template, f.fatal}]++
	}
	var added []fault
	for _, f := range t.faults {
		if allowed[sort{f.template, true}] > 0 && !f.fatal {
			continue // the control could not show whether it has this fault too
		}
		if allowed[sort{f.template, f.fatal}]--; allowed[sort{f.template, f.fatal}] == -1 {
			added = append(added, f)
		}
	}
	return added
}

// receivers returns the documents in which an entry has a key.
func (t trial) receivers(key string) (ids []documentID) {
	for id, objects := range t.objects {
		if slices.ContainsFunc(objects, func(object *model.Object) bool {
			return findEntry(object, func(entry *model.Toleration) bool { return strings.HasPrefix(entry.Key.Text, key) }) != nil
		}) {
			ids = append(ids, id)
		}
	}
	return ids
}

func findEntry(object *model.Object, wanted func(*model.Toleration) bool) *model.Toleration {
	for _, list := range object.Lists {
		for i := range list.Entries {
			if wanted(&list.Entries[i]) {
				return &list.Entries[i]
			}
		}
	}
	return nil
}

// effective returns a value as the strongest layer that has it gives it, looking at the user's layers or not.
func (r *release) effective(path []string, withUser bool) (node *tree.Node, user bool) {
	for _, layer := range slices.Backward(r.layers()) {
		if node = layer.at(path); node != nil && (withUser || !layer.user) {
			return node, layer.user
		}
	}
	return nil, false
}

// reportBreak blames the action that prints a value.
func (r *release) reportBreak(value []string, f fault, setAt model.Span) {
	span := f.span
	for _, use := range r.chart.reads().printers(f.template, value) {
		if span = span.Or(use.Site.Span()); use.Field == "tolerations" {
			span = use.Site.Span()
			break
		}
	}
	if span.IsZero() && f.template != nil {
		span = f.template.lineLike("tolerations:")
	}
	r.result.Breaks = append(r.result.Breaks, model.TemplateBreak{
		Span: span.Or(helmchart.Anchor(r.FS, r.Chart)), Path: setPath(value), Outcome: f.outcome, Hint: f.hint, SetAt: setAt,
	})
}
