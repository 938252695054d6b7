package helm

import (
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
)

// noteDormant finds the lists that a template which is switched off would print. One that no other template
// prints is still checked for twins, which are twins whenever it is switched on.
func (r *release) noteDormant(documents []*document) {
	for _, value := range r.writtenValues() {
		if !entry.ListLike(value.node) {
			continue
		}
		on, off := false, false
		for template := range r.podTemplates() {
			// A template may hold several objects, each under its own switch.
			printing, rendered := map[int]bool{}, 0
			for _, use := range r.chart.reads().printers(template, value.path) {
				first, _ := template.documentAround(template.text().LineSpan(use.Line))
				printing[first] = true
			}
			for _, document := range documents {
				if document.template == template {
					rendered++
				}
			}
			on, off = on || len(printing) > 0 && rendered > 0, off || rendered < len(printing)
		}
		if off {
			r.result.Dormant = append(r.result.Dormant, value.node.Span)
		}
		if winner, _ := r.effective(value.path, true); off && !on && winner == value.node && !value.foreign && value.key.Span.Exact() && len(r.dropped) == 0 {
			r.checkTwins(tree.Pair{Key: value.key, Value: value.node})
		}
	}
}

func (r *release) checkTwins(pair tree.Pair) {
	list := entry.Tolerations(pair, r.Reader.Comparisons)
	if list.Filter = true; !hasMalformedEntry(list) {
		r.result.Objects = append(r.result.Objects, &model.Object{Span: pair.Key.Span, Lists: []model.TolerationList{list}})
	}
}
