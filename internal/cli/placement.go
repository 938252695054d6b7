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
