package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/placement"
	"github.com/kubetaint/kubetaint/internal/spell"
	"github.com/kubetaint/kubetaint/internal/wellknown"
)

var unmatchedToleration = rule{
	RuleInfo: model.RuleInfo{
		Name: "unmatched-toleration", Severity: model.Warning, Levels: "warning or note",
		Summary: "A toleration matches no taint of the cluster.",
		Rationale: "The entry is a typo, or is left over from a pool that is gone. It is a warning if the cluster is complete, or " +
			"if the entry nearly matches a taint that the list does not tolerate: the same key with another value or effect, " +
			"a likely typo in the key, or the same distinctive value under another key. Otherwise it is a note, as it is when " +
			"the entry matches in another of the workload's clusters. Keyless entries, known-taints and well-known keys pass, " +
			"unless a well-known key is a near miss.",
		Bad:          exampleCluster + "tolerations:\n  - {key: dedicated, value: trainig, effect: NoSchedule}\n",
		Good:         exampleCluster + "tolerations:\n  - {key: dedicated, value: training, effect: NoSchedule}\n",
		NeedsCluster: true,
	},
	check: func(p *pass) {
		if p.unit.Base || len(p.unit.Clusters) == 0 {
			return
		}
		for _, l := range p.lists {
			tolerated := map[*model.Taint]bool{}
			for _, entry := range l.sound() {
				if _, retired := p.retiredToleration(l, entry); !retired && !l.Filter && entry.Key.Filled() && !p.isKnownTaint(entry.Key.Text) {
					reportUnmatched(p, l, entry, tolerated)
				}
			}
		}
	},
}

// reportUnmatched judges an entry in each cluster. tolerated remembers which taints the list matches.
func reportUnmatched(p *pass, l *list, entry *model.Toleration, tolerated map[*model.Taint]bool) {
	matches := func(cluster *model.Cluster) bool {
		return slices.ContainsFunc(p.facts(cluster).byKey[entry.Key.Text], func(d declared) bool { return placement.Tolerates(entry, d.taint) == placement.Yes })
	}
	_, wellKnown := wellknown.Lookup(entry.Key.Text)
	for _, cluster := range p.unit.Clusters {
		if matches(cluster) {
			continue
		}
		miss := nearestMiss(entry, p.facts(cluster).taints, func(taint *model.Taint) bool {
			if _, asked := tolerated[taint]; !asked {
				tolerated[taint] = l.Open || placement.AnyTolerates(l.Entries, taint) != placement.No
			}
			return tolerated[taint]
		})
		if wellKnown && !miss.likely {
			continue
		}
		finding := unmatchedFinding(l.object, entry, cluster, miss)
		if !cluster.Complete && !miss.likely || slices.ContainsFunc(p.unit.Clusters, matches) {
			finding.Severity = model.Note
		}
		p.reportEntry(l, entry, finding)
	}
}

// miss is the taint that an entry comes nearest to.
type miss struct {
	declared
	// field is the part of the entry that differs, if one stands out.
	field model.Field
	// likely means that the entry was very likely meant for the taint.
	likely bool
}

func nearestMiss(entry *model.Toleration, taints []declared, tolerated func(*model.Taint) bool) miss {
	var best miss
	bestCost := 0
	_, wellKnown := wellknown.Lookup(entry.Key.Text)
	for _, candidate := range taints {
		key, value := candidate.taint.Key.Text, candidate.taint.Value.Text
		_, alsoWellKnown := wellknown.Lookup(key)
		next, rank := miss{declared: candidate, field: entry.Key}, 0
		switch {
		case key == entry.Key.Text && (entry.Op() == model.Exists || value == entry.Value.Text):
			next.field = entry.Effect
		case key == entry.Key.Text:
			next.field, rank = entry.Value, 1
		case spell.Typo(entry.Key.Text, key) && (!wellKnown || !alsoWellKnown || spell.Fold(key) == spell.Fold(entry.Key.Text)):
			rank = 2
		case !wellKnown && value == entry.Value.Text && distinctive(value):
			rank = 3
		default:
			next.field, rank = model.Field{}, 10
		}
		if next.likely = rank < 10 && !tolerated(candidate.taint); !next.likely {
			rank += 4
		}
		cost := rank*1000 + spell.Distance(key, entry.Key.Text) + spell.Distance(value, entry.Value.Text)
		if best.taint == nil || cost < bestCost {
			best, bestCost = next, cost
		}
	}
	return best
}

// distinctive reports whether sharing a value says anything about two taints.
func distinctive(value string) bool {
	common := []string{"true", "false", "yes", "no", "on", "off", "enabled", "present", "reserved", "dedicated", "only", "default", "value"}
	return len(value) > 1 && strings.Trim(value, "0123456789") != "" && !slices.Contains(common, strings.ToLower(value))
}

func unmatchedFinding(object *model.Object, entry *model.Toleration, cluster *model.Cluster, miss miss) model.Finding {
	finding := model.Finding{
		Message:  fmt.Sprintf("the toleration %s of %s matches no taint of the cluster", quoted(entry), name(object.ObjectRef)),
		Hint:     "remove the entry; if the taint is set at run time or its pool is scaled to zero, list the key under known-taints or add the pool to the cluster",
		Clusters: clusterNames(cluster),
	}
	if !cluster.Complete {
		finding.Message = fmt.Sprintf("the toleration %s of %s matches no taint of the pools that are known", quoted(entry), name(object.ObjectRef))
		finding.Hint = "if its pool is declared elsewhere, all is well; give the whole cluster with --cluster to be sure"
	}
	if meant := wellknown.Misspelt(entry.Key.Text); meant != "" {
		finding.Hint = fmt.Sprintf("did you mean the well-known key %q?", meant)
	}
	if miss.taint == nil {
		return finding
	}
	finding.Message += fmt.Sprintf("; the nearest is %s on %s", quoted(miss.taint), miss.pool)
	if miss.likely {
		finding.Span = miss.field.TextSpan
		finding.Hint = "to tolerate that taint, write " + miss.taint.Toleration().YAML()
		finding.Related = []model.Related{{Span: miss.taint.Span.Or(miss.pool.Span), Message: "the taint is declared here"}}
	}
	return finding
}
