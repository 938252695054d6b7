package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubetaint/kubetaint/internal/lint"
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/report"
)

type lintRun struct {
	*run
	failOn       string
	notes, quiet bool
}

func newLintCommand(env Environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Check taints and tolerations (the default command)",
		Long: `kubetaint checks Kubernetes taints and tolerations, and points at the line to edit.

A PATH is a file, a folder, a chart (also .tgz), an overlay, or - for standard input.
The default is the working directory.

Exit status: 0 if nothing is at or above --fail-on, 1 for findings, 2 if the run failed.`,
		Example: `  kubetaint                                  everything under this folder
  kubetaint charts/shop -f env/prod.yaml     one release of a chart
  helm template shop ./shop | kubetaint -    whatever another tool renders
  kubectl get nodes -o yaml > nodes.yaml
  kubetaint --cluster nodes.yaml apps        against a real cluster's taints
  kubetaint --format sarif > kubetaint.sarif for code scanning`,
		Args: cobra.ArbitraryArgs,
	}
	r := &lintRun{run: newRun(command, env, report.Formats()...)}
	addChoice(command, &r.failOn, "fail-on", "the least level that gives exit 1 (default warning)", "error", "warning", "note", "never")
	flags := command.Flags()
	flags.BoolVar(&r.notes, "notes", false, "list notes, which are otherwise only counted")
	flags.BoolVarP(&r.quiet, "quiet", "q", false, "print findings only: no summary and no progress")
	command.RunE = func(command *cobra.Command, paths []string) error { return r.lint(command.Context(), paths) }
	return command
}

func (r *lintRun) lint(ctx context.Context, paths []string) error {
	stop, err := r.prepare(paths, r.quiet)
	if err != nil {
		return err
	}
	result, err := lint.Run(ctx, r.options)
	stop()
	if err != nil {
		return err
	}
	threshold := model.Warning
	if r.failOn != "" {
		threshold, _ = model.ParseSeverity(r.failOn) // "never" gives Off
	}
	options := r.reportOptions()
	options.Notes, options.Quiet = r.notes || threshold == model.Note, r.quiet
	if err := report.Write(r.Stdout, result, options); err != nil {
		return err
	}
	if threshold != model.Off && slices.ContainsFunc(result.Findings, func(finding model.Finding) bool { return finding.Severity >= threshold }) {
		return errFindings
	}
	return nil
}
