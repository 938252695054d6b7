// Package rules judges the model. Each rule is a value in a file of its own.
package rules

import (
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/placement"
)

// rule is a description and a function over one unit.
type rule struct {
	model.RuleInfo
	check func(*pass)
}

var all = []*rule{
	&duplicateToleration, &malformedToleration, &misplacedTolerations, &shadowedToleration, &redundantToleration,
	&blanketToleration, &overriddenTolerations, &retiredTaintKey, &unmatchedToleration,
	&ignoredTolerations, &brokenTolerationsTemplate, &partialTolerations,
	&malformedTaint, &duplicateTaint, &misplacedTaints, &taintOwnerConflict,
	&unschedulableWorkload, &evictionLoop, &daemonSetGap, &blockedTaintRemover,
	&loadError, &notChecked, &unusedIgnore,
}

// All describes every rule.
func All() []model.RuleInfo {
	infos := make([]model.RuleInfo, len(all))
	for i, r := range all {
		infos[i] = r.RuleInfo
	}
	return infos
}

// Options adjusts a check.
type Options struct {
	// Levels replaces the level of every finding of a rule, or turns the rule off.
	Levels map[string]model.Severity
	// KnownTaints are keys that are set at run time. One that ends in "*" is a prefix.
	KnownTaints []string
}

// Check runs the rules. A line that several units show gives a finding in each.
func Check(input *model.Input, options Options) []model.Finding {
	p := &pass{input: input, options: options, views: placement.NewViews(input), clusters: map[*model.Cluster]*clusterFacts{}}
	for _, unit := range input.Units {
		if unit.Scope == model.Context {
			continue
		}
		p.enter(unit)
		for _, r := range all {
			if level, set := options.Levels[r.Name]; (!set || level != model.Off) && (unit.Scope == model.Reported || r.NeedsCluster) && r.check != nil {
				p.rule = r
				r.check(p)
			}
		}
	}
	return withoutExplained(p.findings)
}
