package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubetaint/kubetaint/internal/lint"
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/placement"
	"github.com/kubetaint/kubetaint/internal/spell"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/validate"
	"github.com/kubetaint/kubetaint/report"
)

var tableFormats = []string{"text", "json", "markdown"}

// load reads the paths for a command that reports no findings, and says on standard error what it could not read.
func (r *run) load(ctx context.Context, paths []string) ([]*lint.Group, error) {
	stop, err := r.prepare(ctx, paths, false)
	if err != nil {
		return nil, err
	}
	groups, err := lint.Load(ctx, r.options)
	if stop(); err != nil {
		return nil, err
	}
	var problems []model.Problem
	for _, group := range groups {
		for _, unit := range group.Input.Units {
			if unit.Scope != model.Context && !unit.Base || len(unit.Pools) > 0 || slices.ContainsFunc(unit.Problems, func(p model.Problem) bool { return p.Broken }) {
				problems = append(problems, unit.Problems...)
			}
		}
	}
	if len(problems) > 0 {
		first := problems[0].Span.Error(r.options.Directory, problems[0].Message)
		_, _ = fmt.Fprintf(r.Stderr, "kubetaint: not everything could be read (lint --notes lists it all), such as %s\n", oneLine(first.Error()))
	}
	return groups, nil
}

func (r *run) tables(ctx context.Context, paths []string) (tables []*placement.Table, err error) {
	r.options.AllWorkloads = true
	groups, err := r.load(ctx, paths)
	for _, group := range groups {
		tables = append(tables, placement.Tables(group.Input)...)
	}
	if err == nil && len(tables) == 0 {
		err = errors.New("no node pool is known: give the pools with --cluster, or use --live")
	}
	return tables, err
}

func newPoolsCommand(env Environment) *cobra.Command {
	command := &cobra.Command{
		Use: "pools [PATH...]", Short: "List the node pools, with their taints and labels and where each is declared",
		Example: `  kubetaint pools infra
  kubetaint pools --live --format json > pools.json    a snapshot
  kubetaint --cluster pools.json                       lint against it, with no credentials`,
	}
	r := newRun(command, env, tableFormats...)
	command.RunE = func(command *cobra.Command, paths []string) error {
		r.options.PoolsOnly = true
		groups, err := r.load(command.Context(), paths)
		if err != nil {
			return err
		}
		var clusters []*model.Cluster
		for _, group := range groups {
			if len(group.Cluster)+len(group.Nodes) > 0 {
				clusters = group.Input.Clusters // every root has been given the same
			} else {
				clusters = append(clusters, namedPools(group.Input)...)
			}
		}
		return report.WritePools(r.Stdout, clusters, r.reportOptions())
	}
	return command
}

// namedPools narrows the clusters to the pools that the paths declare, if they declare any.
func namedPools(input *model.Input) (narrowed []*model.Cluster) {
	named := map[model.Position]bool{}
	for _, unit := range input.Units {
		for _, pool := range unit.Pools {
			named[pool.Span.Position()] = named[pool.Span.Position()] || unit.Scope == model.Reported
		}
		for _, problem := range unit.Problems {
			named[problem.Span.Position()] = named[problem.Span.Position()] || unit.Scope == model.Reported
		}
	}
	for _, cluster := range input.Clusters {
		part := *cluster
		part.Pools = slices.DeleteFunc(slices.Clone(part.Pools), func(pool *model.Pool) bool { return !named[pool.Span.Position()] })
		if part.Complete = part.Complete && len(part.Pools) == len(cluster.Pools); len(part.Pools) > 0 {
			narrowed = append(narrowed, &part)
		}
	}
	if narrowed == nil {
		return input.Clusters
	}
	return narrowed
}

func newPlaceCommand(env Environment) *cobra.Command {
	command := &cobra.Command{
		Use: "place [PATH...]", Short: "Show which workload fits which pool, and why not",
		Example: "  kubetaint place\n  kubetaint place apps/shop --cluster nodes.yaml --why",
	}
	r, why := newRun(command, env, tableFormats...), false
	command.Flags().BoolVar(&why, "why", false, `give the reason for each "no" and each "?"`)
	command.RunE = func(command *cobra.Command, paths []string) error {
		tables, err := r.tables(command.Context(), paths)
		if err != nil {
			return err
		}
		options := r.reportOptions()
		options.Why = why
		return report.WritePlacements(r.Stdout, tables, options)
	}
	return command
}

func newImpactCommand(env Environment) *cobra.Command {
	command := &cobra.Command{
		Use: "impact [PATH...] --taint SPEC", Short: "Show what adding or removing a taint would do",
		Long: "Show which workloads a change of taints would evict, keep out or let in.\n\nExit status: 1 if a workload is left with nowhere to run.",
		Example: `  kubetaint impact --taint maintenance=true:NoExecute --pool batch
  kubetaint impact --taint dedicated- --live`,
	}
	r := newRun(command, env, tableFormats...)
	specs := command.Flags().StringArray("taint", nil, "a `SPEC` as in kubectl taint: key=value:Effect adds, and key- or key:Effect- removes (repeatable)")
	names := command.Flags().StringArray("pool", nil, "change only the pool or the Node of this `NAME` (repeatable; default all)")
	command.RunE = func(command *cobra.Command, paths []string) error {
		return r.impact(command.Context(), paths, *specs, *names)
	}
	return command
}

func (r *run) impact(ctx context.Context, paths, specs, names []string) error {
	taints, err := parseTaints(specs)
	if err != nil {
		return err
	}
	tables, err := r.tables(ctx, paths)
	if err != nil {
		return err
	}
	chosen, err := choosePools(tables, names)
	if err != nil {
		return err
	}
	var changes []placement.Change
	for _, table := range tables {
		changes = append(changes, table.Impact(taints, chosen)...)
	}
	if err := report.WriteImpact(r.Stdout, changes, r.reportOptions()); err != nil {
		return err
	}
	if slices.ContainsFunc(changes, func(change placement.Change) bool { return change.NowhereLeft }) {
		return errFindings
	}
	return nil
}

func parseTaints(specs []string) (taints []model.Taint, err error) {
	if len(specs) == 0 {
		return nil, errors.New("impact needs --taint, such as --taint key=value:NoExecute or --taint key-")
	}
	for _, spec := range specs {
		taint := validate.Spec(tree.NewText(spec, &model.Source{}), true)
		if len(taint.Defects) > 0 {
			return nil, fmt.Errorf("--taint: %s: %s", taint.Defects[0].Message, taint.Defects[0].Hint)
		} else if !taint.Known() {
			return nil, fmt.Errorf("--taint: %q holds a placeholder", spec)
		}
		taints = append(taints, taint)
	}
	return taints, nil
}

// poolLabels name the pool that a Node belongs to.
var poolLabels = []string{"karpenter.sh/nodepool", "eks.amazonaws.com/nodegroup", "cloud.google.com/gke-nodepool", "kubernetes.azure.com/agentpool", "kops.k8s.io/instancegroup"}

func choosePools(tables []*placement.Table, wanted []string) (func(*model.Pool) bool, error) {
	chosen := map[*model.Pool]bool{}
	var known []string
	for _, table := range tables {
		for _, pool := range table.Pools {
			names := []string{pool.Name}
			for _, label := range poolLabels {
				if name := pool.Labels[label]; name != "" {
					names = append(names, name)
				}
			}
			known = append(known, names...)
			chosen[pool] = len(wanted) == 0 || slices.ContainsFunc(names, func(name string) bool { return slices.Contains(wanted, name) })
		}
	}
	for _, name := range wanted {
		if slices.Contains(known, name) {
			continue
		}
		if nearest := spell.Nearest(name, known); nearest != "" {
			return nil, fmt.Errorf("--pool: there is no pool %q: did you mean %q?", name, nearest)
		}
		return nil, fmt.Errorf("--pool: there is no pool %q: kubetaint pools lists them", name)
	}
	return func(pool *model.Pool) bool { return chosen[pool] }, nil
}
