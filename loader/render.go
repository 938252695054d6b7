package loader

import (
	"encoding/gob"
	"errors"
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/helm"
	"github.com/kubetaint/kubetaint/loader/internal/kustomize"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
	"github.com/kubetaint/kubetaint/loader/internal/terraform"
	"github.com/kubetaint/kubetaint/loader/internal/worker"
)

// render is a planned release of a chart, build of an overlay, or evaluation of a Terraform module.
type render struct {
	part
	job job
	// chart is set for a release, and closure for an overlay.
	chart   *chart
	closure *kustomize.Closure
	// inputs are the files that feed the render, and values those of them that are values files.
	inputs, values []string
	anchor         model.Span
	// problems were found while planning.
	problems []model.Problem
	// unfinished means that values or patches which cannot be read have a say in it.
	unfinished bool
	// askers are the files and overlays whose Flux or Argo CD objects ask for this render.
	askers []*part
}

// reportIfNamed has a render reported if one of the files that feed it was named.
func (l *load) reportIfNamed(r *render) {
	if slices.ContainsFunc(r.inputs, l.named) {
		r.scope = model.Reported
	}
}

// job is what a worker is sent. One field is set.
type job struct {
	Chart   *helm.Job
	Overlay *kustomize.Job
	Module  *terraform.Job
}

func init() { gob.Register(&tree.Node{}) } // a result holds one as a model.Document

// Serve makes this process a render worker, and does not return. The program that Options.Worker names must call it.
func Serve() {
	worker.Serve(func(j job) manifest.Result {
		switch {
		case j.Chart != nil:
			return helm.NewRenderer().Run(*j.Chart)
		case j.Module != nil:
			return terraform.Run(*j.Module)
		}
		return kustomize.Run(*j.Overlay, helm.NewRenderer())
	})
}

// renderAll renders in two rounds, because the cluster decides how much else is worth it.
func (l *load) renderAll() error {
	l.surveyRenders()
	if err := l.renderWhere(l.neededAtOnce); err != nil {
		return err
	}
	if err := l.assembleClusters(); err != nil {
		return err
	}
	var affected []*file
	for _, f := range l.files {
		if f.scope == model.Affected && f.unit == nil && f.topics.Has(manifest.Entries|manifest.Workloads) {
			affected = append(affected, f)
		}
	}
	err := inParallel(l, "reading", affected, func(f *file) error {
		text, err := l.open(f)
		if text != nil {
			l.parse(f, text)
		}
		return err
	})
	if err == nil {
		err = l.renderWhere(l.neededForCluster)
	}
	for _, r := range l.renders {
		if !r.rendered && r.scope == model.Reported && r.closure != nil {
			r.unit = problemUnit(r.closure.Problems(false)...)
		}
	}
	return err
}

// surveyRenders gives each render the topics of its inputs.
func (l *load) surveyRenders() {
	for _, r := range l.renders {
		for _, path := range r.inputs {
			f := l.byPath[path]
			if f == nil || f.format == otherFormat || f.format == archiveFormat || f.err != nil {
				// It was not surveyed, being ignored by git, excluded or oddly named.
				if text, err := l.fsys.Text(path); err == nil {
					r.topics |= manifest.Survey(text)
				} else {
					r.topics |= manifest.Entries
				}
				continue
			}
			r.topics |= f.topics
		}
	}
}

func (l *load) neededAtOnce(r *render) bool {
	if r.topics.Has(manifest.Cluster) && (!r.base || len(l.poolPaths) > 0) {
		return true
	}
	if l.PoolsOnly {
		return false
	}
	if r.job.Module != nil {
		return r.scope == model.Reported && r.topics != 0
	}
	return r.scope == model.Reported && (r.chart != nil || r.job.Overlay.Named || r.topics.Has(manifest.Entries) || l.Exhaustive)
}

func (l *load) neededForCluster(r *render) bool {
	if r.scope == model.Context || r.base || l.PoolsOnly || r.job.Module != nil && r.topics == 0 {
		return false
	}
	tainted := slices.ContainsFunc(r.clusters, func(cluster *model.Cluster) bool {
		return slices.ContainsFunc(cluster.Pools, func(pool *model.Pool) bool { return len(pool.Taints) > 0 })
	})
	return l.AllWorkloads || l.Documents || r.chart != nil || r.topics.Has(manifest.Entries) || tainted && r.topics.Has(manifest.Workloads)
}

func (l *load) renderWhere(needed func(*render) bool) error {
	var renders []*render
	for _, r := range l.renders {
		if !r.rendered && needed(r) {
			renders = append(renders, r)
		}
	}
	return inParallel(l, "rendering", renders, func(r *render) error {
		result, err := l.workers.Run(l.ctx, r.job)
		if limit, passed := errors.AsType[*worker.LimitError](err); passed {
			result = manifest.Result{}
			result.Problems = []model.Problem{{
				Span: r.anchor, Broken: true, Message: "the render was stopped: " + limit.Reason,
				Hint: "look for a loop or a template that calls itself; --timeout raises the time limit",
			}}
		} else if err != nil {
			return err
		}
		result.Problems = append(result.Problems, r.problems...)
		r.unit, r.deployers, r.rendered = &model.Unit{Contents: result.Contents}, result.Deployers, true
		if r.unfinished {
			r.unit.Missed = nil
		}
		r.base = r.base || result.Unfinished || r.unfinished || len(r.problems) > 0
		return nil
	})
}
