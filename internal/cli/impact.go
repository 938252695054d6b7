package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/placement"
	"github.com/kubetaint/kubetaint/internal/spell"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/validate"
	"github.com/kubetaint/kubetaint/internal/wellknown"
	"github.com/kubetaint/kubetaint/report"
)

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
	tables, options, err := r.tables(ctx, paths)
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
	if err := report.WriteImpact(r.Stdout, changes, options); err != nil {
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
var poolLabels = []string{wellknown.KarpenterPoolLabel, wellknown.EKSGroupLabel, wellknown.GKEPoolLabel, wellknown.AKSPoolLabel, wellknown.KopsGroupLabel}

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
