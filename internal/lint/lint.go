// Package lint is the pipeline: load, judge, merge and order.
package lint

import (
	"context"
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader"
	"github.com/kubetaint/kubetaint/rules"
)

// Options is a run as the command line describes it.
type Options struct {
	loader.Options
	// KubeVersion, if set, overrides the configuration.
	KubeVersion string
}

// Run lints the paths.
func Run(ctx context.Context, options Options) (*model.Result, error) {
	groups, err := Load(ctx, options)
	if err != nil {
		return nil, err
	}
	result := NewResult(options, groups)
	for _, group := range groups {
		findings := merge(rules.Check(group.Input, rules.Options{Levels: group.Config.Rules, KnownTaints: group.Config.KnownTaints}))
		fingerprint(findings, result.Repository)
		result.Findings = append(result.Findings, findings...)
	}
	finish(result)
	return result, nil
}

// NewResult returns a result with what was read counted, and no findings yet.
func NewResult(options Options, groups []*Group) *model.Result {
	result := &model.Result{Directory: options.Directory, Repository: repository(options, groups), Rules: rules.All()}
	texts := map[string]*tree.Text{}
	result.Line = func(file string, number int) string {
		for i := 0; i < len(groups) && (texts[file] == nil || texts[file].Content == ""); i++ {
			texts[file] = tree.NewText(groups[i].Input.Content(file), nil)
		}
		return texts[file].Line(number)
	}
	summary := &result.Summary
	for _, group := range groups {
		input := group.Input
		summary.Files, summary.Charts, summary.Overlays = summary.Files+input.Files, summary.Charts+input.Charts, summary.Overlays+input.Overlays
		summary.Workloads += countWorkloads(input)
		result.Clusters = append(result.Clusters, input.Clusters...)
	}
	for _, cluster := range result.Clusters {
		summary.Pools += len(cluster.Pools)
	}
	return result
}

// countWorkloads counts a workload once, however many overlays or releases show it.
func countWorkloads(input *model.Input) int {
	most := map[model.Position]int{}
	for _, unit := range input.Units {
		here := map[model.Position]int{}
		for _, object := range unit.Objects {
			if position := object.Span.Position(); len(object.Pods) > 0 && unit.Scope != model.Context {
				here[position]++
				most[position] = max(most[position], here[position])
			}
		}
	}
	total := 0
	for _, count := range most {
		total += count
	}
	return total
}

// finish puts the findings in their final form and order, and counts them.
func finish(result *model.Result) {
	for i := range result.Findings {
		finding := &result.Findings[i]
		explainOrigin(finding)
		switch finding.Severity {
		case model.Error:
			result.Summary.Errors++
		case model.Warning:
			result.Summary.Warnings++
		default:
			result.Summary.Notes++
		}
		if finding.Rule == model.NotCheckedRule {
			result.Summary.NotChecked++
		}
	}
	shown := map[string]string{}
	for _, finding := range result.Findings {
		if file := finding.Span.File(); shown[file] == "" {
			shown[file] = model.Relative(result.Directory, file)
		}
	}
	slices.SortStableFunc(result.Findings, func(a, b model.Finding) int { return compare(&a, &b, shown[a.Span.File()], shown[b.Span.File()]) })
}
