package rules

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/placement"
)

// pass is the state of one Check, seen by one rule for one unit.
type pass struct {
	input    *model.Input
	options  Options
	clusters map[*model.Cluster]*clusterFacts
	views    *placement.Views

	unit   *model.Unit
	lists  []*list
	placed []placed
	rule   *rule

	findings []model.Finding
}

func (p *pass) enter(unit *model.Unit) {
	p.unit, p.lists, p.placed = unit, p.lists[:0], nil
	for _, object := range unit.Objects {
		for i := range object.Lists {
			p.lists = append(p.lists, newList(object, &object.Lists[i]))
		}
	}
}

// report records a finding of the current rule, at the rule's usual level unless it has one.
func (p *pass) report(finding model.Finding) {
	finding.Rule = p.rule.Name
	finding.Severity = cmp.Or(p.options.Levels[p.rule.Name], finding.Severity, p.rule.Severity)
	p.findings = append(p.findings, finding)
}

// reportIn records a finding in an object.
func (p *pass) reportIn(object *model.Object, finding model.Finding) {
	if object.Kind != "" {
		finding.Objects = []model.ObjectRef{object.ObjectRef}
	}
	finding.Ignore = object.Ignore
	p.report(finding)
}

// reportEntry records a finding about a toleration, at its first line unless the finding has a span.
func (p *pass) reportEntry(l *list, entry *model.Toleration, finding model.Finding) {
	finding.Span, finding.Entry, finding.Subject = finding.Span.Or(entry.Span), entry.Span, entry.String()
	p.reportIn(l.object, finding)
}

// reportTaint records a finding about a taint, at its first line unless the finding has a span.
func (p *pass) reportTaint(taints *model.TaintList, taint *model.Taint, finding model.Finding) {
	finding.Span, finding.Entry, finding.Subject = finding.Span.Or(taint.Span), taint.Span, taint.String()
	p.reportIn(&model.Object{ObjectRef: taints.Owner, Ignore: taints.Ignore}, finding)
}

// fromDefects makes one finding of an entry's defects: the first, with the others beside it.
func fromDefects(defects []model.Defect, context string) model.Finding {
	first := defects[0]
	finding := model.Finding{Span: first.Span, Message: first.Message + context, Hint: first.Hint}
	for _, other := range defects[1:] {
		finding.Related = append(finding.Related, model.Related{Span: other.Span, Message: "also: " + other.Message})
	}
	if !slices.ContainsFunc(defects, func(defect model.Defect) bool { return defect.Fix == nil }) {
		for _, defect := range defects {
			finding.Fixes = append(finding.Fixes, *defect.Fix)
		}
	}
	return finding
}

// name is how a message speaks of an object, which for bare values has no kind.
func name(object model.ObjectRef) string { return cmp.Or(object.String(), "the workload") }

func quoted(entry interface{ String() string }) string { return strconv.Quote(entry.String()) }

// declared is a taint and the pools that have it.
type declared struct {
	taint *model.Taint
	pools []*model.Pool
}

// clusterFacts is what the rules ask of a cluster's taints, worked out once however many Nodes it has.
type clusterFacts struct {
	// taints holds each distinct taint, and byKey the same by their keys.
	taints []*declared
	byKey  map[string][]*declared
	// onNodes holds the keys that Node objects carry.
	onNodes map[string]bool
}

func (p *pass) facts(cluster *model.Cluster) *clusterFacts {
	facts := p.clusters[cluster]
	if facts != nil {
		return facts
	}
	facts = &clusterFacts{byKey: map[string][]*declared{}, onNodes: map[string]bool{}}
	byText := map[string]*declared{}
	for _, pool := range cluster.Pools {
		for i := range pool.Taints {
			taint := &pool.Taints[i]
			key, text := taint.Key.Text, taint.String()
			facts.onNodes[key] = facts.onNodes[key] || pool.Format == model.NodeFormat
			if placement.NodeState(pool, taint) {
				continue
			}
			if byText[text] == nil {
				byText[text] = &declared{taint: taint}
				facts.taints = append(facts.taints, byText[text])
				facts.byKey[key] = append(facts.byKey[key], byText[text])
			}
			byText[text].pools = append(byText[text].pools, pool)
		}
	}
	p.clusters[cluster] = facts
	return facts
}

func clusterNames(cluster *placement.View) []string {
	if cluster.Name == "" {
		return nil
	}
	return []string{cluster.Name}
}
