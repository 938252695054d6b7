// Package helm renders a chart with Helm's own engine and traces the result to the chart's files.
// Run must be called in a worker process.
package helm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
	"github.com/kubetaint/kubetaint/loader/internal/source"
)

// Job is one release of a chart.
type Job struct {
	Area   source.Area
	Reader manifest.Reader
	// Chart is a folder or an archive.
	Chart string
	// Named means that the user asked for this very chart, so its being broken is an error.
	Named bool
	// Spare means that the chart has other releases, so this one need not have the values that it requires.
	Spare bool
	// Values and Sets are the user's, from the weakest to the strongest.
	Values                              []*tree.Node
	Sets                                []Set
	ReleaseName, Namespace, KubeVersion string
	APIVersions                         []string
}

// release is a job under way.
type release struct {
	Job
	chart *bundle
	// dropped are the templates that cannot be rendered. The others still are.
	dropped map[*file]bool
	result  manifest.Result
}

// Run renders a release and reads it.
func Run(job Job) manifest.Result {
	documents, result := Render(job)
	for _, document := range documents {
		result.Merge(job.Reader.Document(document))
	}
	for _, object := range result.Objects {
		if object.Namespace == "" && object.Kind != "" {
			object.Namespace = job.Namespace
		}
	}
	return result
}

// Render returns a release's documents, placed in their sources, and what was learned apart from them.
func Render(job Job) ([]*tree.Node, manifest.Result) {
	r := &release{Job: job, dropped: map[*file]bool{}}
	var err error
	if r.chart, err = load(job.Area, job.Chart); err != nil {
		r.unloadable(err)
		return nil, r.result
	}
	r.reportAbsentDependencies(r.chart, nil)
	documents := r.renderWhatWorks()
	r.trace(documents)
	var roots []*tree.Node
	for _, document := range documents {
		if document.root != nil {
			roots = append(roots, document.root)
		} else {
			r.unparsable(document)
		}
	}
	return roots, r.result
}

func (r *release) report(problem model.Problem) {
	r.result.Problems = append(r.result.Problems, problem)
}

func (r *release) unloadable(err error) {
	problem := model.Problem{Span: Anchor(r.Chart), Message: "the chart cannot be loaded: " + model.Reason(err).Error(), Broken: r.Named}
	if fault, ok := errors.AsType[*tree.Error](err); ok {
		problem.Span, problem.Broken = fault.Span, r.Named || fault.Limit
	}
	r.report(problem)
	for _, values := range r.Values {
		r.readBare(values)
	}
	if r.chart != nil {
		r.readUnrendered(r.chart)
	}
}

// renderWhatWorks leaves out the templates that fail, one by one, and reads those as text.
func (r *release) renderWhatWorks() []*document {
	const mostFailures = 40
	for {
		documents, failed := r.render(variant{})
		if failed == nil {
			return documents
		}
		if len(r.dropped) == 0 {
			r.reportFailure(failed)
			for _, layer := range r.layers() {
				r.readBare(layer.root)
			}
		}
		if failed.template == nil || r.dropped[failed.template] || len(r.dropped) == mostFailures {
			r.readUnrendered(r.chart)
			return nil
		}
		failed.template.unparsable = failed.parsing
		r.dropped[failed.template] = true
		r.recover(failed.template)
	}
}

func (r *release) reportFailure(failed *failure) {
	problem := model.Problem{Span: failed.span.Or(Anchor(r.Chart)), Message: "the chart does not render in full: " + failed.reason}
	switch {
	case failed.limit:
		problem.Broken = true
	case failed.demanded && r.Spare:
		return
	case failed.demanded:
		problem.Hint = "give the value with --values or --set"
	case !failed.parsing && r.chart.lacksDependency():
		problem.Hint = "run helm dependency build"
	default:
		problem.Broken = r.Named
	}
	r.report(problem)
}

func (r *release) unparsable(document *document) {
	r.recover(document.template)
	r.report(model.Problem{
		Span:    document.template.lineLike(document.faultLine),
		Message: fmt.Sprintf("what this template renders is not YAML: %s", document.err.Message),
		Broken:  r.Named && !r.chart.lacksDependency() || document.err.Limit,
	})
}

// readBare checks the lists in values that no render will show.
func (r *release) readBare(values *tree.Node) {
	reader := r.Reader
	reader.Fragment = true
	r.result.Merge(reader.Values(values))
}

// recover checks what a template spells out, when it cannot be rendered.
func (r *release) recover(template *file) {
	reader := r.Reader
	reader.Fragment = true
	for _, document := range template.text().Documents() {
		if reader.Wants(document.Content()) {
			r.result.Merge(reader.Recover(document))
		}
	}
}

func (r *release) readUnrendered(chart *bundle) {
	r.readBare(chart.values)
	for _, template := range chart.templates {
		r.recover(template)
	}
	for _, sub := range chart.subcharts {
		r.readUnrendered(sub)
	}
}

func (r *release) reportAbsentDependencies(chart *bundle, prefix []string) {
	for _, dependency := range chart.dependencies() {
		path := append(slices.Clone(prefix), dependency.name)
		if dependency.chart != nil {
			r.reportAbsentDependencies(dependency.chart, path)
			continue
		}
		r.report(model.Problem{
			Span:    dependency.span,
			Message: fmt.Sprintf("the dependency %q is not in charts/, so the chart is rendered without it", dependency.name),
			Hint:    "run helm dependency build",
		})
		for _, layer := range r.layers() {
			r.readBare(layer.at(path))
		}
	}
}
