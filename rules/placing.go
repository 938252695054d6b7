package rules

import (
	"iter"
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/placement"
	"github.com/kubetaint/kubetaint/internal/spell"
	"github.com/kubetaint/kubetaint/internal/wellknown"
)

// placed is a workload judged against one cluster, past the taints that come and go.
type placed struct {
	*placement.Workload
	cluster *model.Cluster
	// fits is the best fit in any pool.
	fits   placement.Answer
	shapes []judged
}

type judged struct {
	placement.Verdict
	pools placement.Shape
}

// blocked returns the shapes that the workload's selection allows and a taint closes to it.
func (w placed) blocked() []judged {
	return slices.DeleteFunc(slices.Clone(w.shapes), func(shape judged) bool { return shape.Selected == placement.No || len(shape.Blockers) == 0 })
}

// workloads yields the pods of the unit, if it is deployed as it stands.
func (p *pass) workloads() iter.Seq[*placement.Workload] {
	return func(yield func(*placement.Workload) bool) {
		for _, object := range p.unit.Objects {
			if len(object.Pods) == 0 || object.Kind == "PodTemplate" || p.unit.Base {
				continue
			}
			for _, w := range p.admission.Workloads(p.unit, object) {
				if !yield(w) {
					return
				}
			}
		}
	}
}

// placements judges the unit's workloads in each of its clusters, once for all rules.
func (p *pass) placements() []placed {
	if p.placed != nil || len(p.unit.Clusters) == 0 {
		return p.placed
	}
	p.placed = []placed{}
	for w := range p.workloads() {
		for _, cluster := range p.unit.Clusters {
			facts, result := p.facts(cluster), placed{Workload: w, cluster: cluster}
			for _, shape := range facts.shapes.For(w) {
				verdict := w.Judge(shape[0], facts.passing)
				result.fits, result.shapes = max(result.fits, verdict.Fit()), append(result.shapes, judged{verdict, shape})
			}
			p.placed = append(p.placed, result)
		}
	}
	return p.placed
}

// passingIn returns the test for the taints of a cluster that do not last: a Node's states, and those that something lifts.
func (p *pass) passingIn(cluster *model.Cluster) placement.Passing {
	var byPods, byAnything []model.Taint
	for _, unit := range p.input.Units {
		for _, object := range unit.Objects {
			for _, pod := range object.Pods {
				byPods = append(byPods, pod.Removals...)
			}
		}
		for _, list := range unit.TaintLists {
			byAnything = append(byAnything, slices.DeleteFunc(slices.Clone(list.Entries), func(taint model.Taint) bool { return !taint.Removal })...)
		}
	}
	// GKE taints GPU pools only in a cluster that has others.
	onlyGPUs := cluster.Complete && !slices.ContainsFunc(cluster.Pools, func(pool *model.Pool) bool {
		return !slices.ContainsFunc(pool.Taints, func(taint model.Taint) bool { return taint.Implied && taint.Key.Is(wellknown.GPU) })
	})
	known := map[*model.Taint]bool{}
	return func(pool *model.Pool, taint *model.Taint) bool {
		passing, asked := known[taint]
		if !asked {
			removals := byAnything
			if pool.Format == model.NodeFormat {
				removals = byPods // a Node shows that no script has lifted it
			}
			passing = placement.NodeState(pool, taint) || onlyGPUs && taint.Key.Is(wellknown.GPU) ||
				slices.ContainsFunc(removals, func(removal model.Taint) bool { return removal.Removes(taint) })
			known[taint] = passing
		}
		return passing
	}
}

// declaredAt is the related place of a pool's taint.
func declaredAt(pool *model.Pool, taint *model.Taint) model.Related {
	if taint.Implied {
		return model.Related{Span: taint.Span.Or(pool.Span), Message: "the taint of " + pool.String() + " follows from this"}
	}
	return model.Related{Span: taint.Span.Or(pool.Span), Message: "the taint of " + pool.String() + " is declared here"}
}

// toPaste writes the entries that tolerate some taints.
func toPaste(taints []*model.Taint) string {
	entries := make([]string, len(taints))
	for i, taint := range taints {
		entries[i] = taint.Toleration().YAML()
	}
	return spell.Join(entries, "and")
}
