package helm

import (
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/helm/flow"
)

// podTemplates returns the templates that may hold pods. For a sample, they are only those that its values can change:
// the others give what they do with the chart's defaults, which are checked too.
func (r *release) podTemplates() map[*file]bool {
	reads := r.chart.reads()
	if !r.Sample {
		return reads.podTemplates
	}
	if r.sampled != nil {
		return r.sampled
	}
	var set [][]string
	for at := range r.Values[0].All() {
		if len(at.Path) > 0 && (!at.Node.Is(tree.Map) || at.Node.Empty()) {
			set = append(set, slices.Clone(at.Path))
		}
	}
	r.sampled = map[*file]bool{}
	for _, chart := range reads.scopes {
		// A subchart that the defaults leave out may be switched on by any of the values.
		switchedOn := len(chart.Prefix) > 0 && (r.switchesOn(chart.Prefix[0]) || r.Values[0].Has("tags"))
		for _, template := range chart.templates {
			if reads.podTemplates[template] && (switchedOn || slices.ContainsFunc(set, func(path []string) bool { return r.mayChange(template, path) })) {
				r.sampled[template] = true
			}
		}
	}
	return r.sampled
}

func (r *release) switchesOn(subchart string) bool {
	return slices.ContainsFunc(r.chart.dependencies(), func(d dependency) bool {
		return d.name == subchart && slices.ContainsFunc(strings.Split(d.condition, ","), func(condition string) bool {
			return r.Values[0].At(strings.TrimSpace(condition)).Value.True()
		})
	})
}

func (r *release) mayChange(template *file, path []string) bool {
	return path[0] == "global" || slices.ContainsFunc(r.chart.reads().byTemplate[template], func(use flow.Use) bool {
		use.Whole = true // a condition on a map depends on all that is in it
		return use.Covers(path)
	})
}
