// Package helm renders a chart with Helm's own engine and traces the result to the chart's files.
// Run must be called in a worker process.
package helm

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	helmchart "github.com/kubetaint/kubetaint/loader/internal/helm/chart"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/vfs"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
)

// Job is one release of a chart.
type Job struct {
	FS     vfs.FS
	Reader manifest.Reader
	// Chart is a folder or an archive.
	Chart string
	// Named means that the user asked for this very chart, so its being broken is an error.
	Named bool
	// HasOtherReleases means that the chart has other releases, so this one need not have the values that it requires.
	HasOtherReleases bool
	// Sample means that the values are the chart's own test data, so only what they do to tolerations matters.
	Sample bool
	// ReplacesDefaults leaves out the chart's values.yaml.
	ReplacesDefaults bool
	Dependencies     []helmchart.LocalDependency
	// Shared are the values files that other charts read too.
	Shared []string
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
	dropped map[*file]*failure
	// setAside empties the values that break the render.
	setAside []override
	// lenient means that the chart has refused the values, and is rendered past required and fail.
	lenient   bool
	misfilled bool
	// stubs define what only an absent dependency has.
	stubs     string
	allLayers []layer
	written   []written
	sampled   map[*file]bool
	result    manifest.Result
}

// Renderer renders releases.
type Renderer struct{}

// NewRenderer returns a renderer.
func NewRenderer() *Renderer { return &Renderer{} }

// Run renders a release and reads it.
func (r *Renderer) Run(job Job) manifest.Result {
	documents, result := r.Render(job)
	for _, document := range documents {
		result.Merge(job.Reader.Document(document))
	}
	for _, object := range result.Objects {
		if object.Namespace == "" && object.Kind != "" {
			object.Namespace = job.Namespace
		}
		for i := range result.Breaks {
			if broken := &result.Breaks[i]; broken.Span.File() == object.Span.File() && broken.Span.Line > object.Span.Line {
				broken.Ignore = object.Ignore
			}
		}
	}
	return result
}

// Render returns a release's documents, placed in their sources, and what was learned apart from them.
func (*Renderer) Render(job Job) ([]*tree.Node, manifest.Result) {
	r := &release{Job: job, dropped: map[*file]*failure{}}
	var err error
	if r.chart, err = load(job); err != nil {
		r.unloadable(err)
		return nil, r.result
	}
	r.reportAbsentDependencies(r.chart, nil)
	r.reportMisfilled()
	documents := r.renderWhatWorks()
	r.trace(documents)
	r.audit(documents)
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

// audit looks for the tolerations that the chart loses.
func (r *release) audit(documents []*document) {
	for _, layer := range r.layers() {
		r.result.Merge(r.Reader.Losses(layer.root))
	}
	r.reportUnread()
	r.noteDormant(documents)
	r.checkReplacedLists()
	offered := r.offered()
	r.reportWrongGuards(offered)
	if r.misfilled {
		return
	}
	if probed := r.probeEmptyValues(offered); len(r.setAside) == 0 && r.stubs == "" {
		r.reportMissed(documents, probed)
	}
}

func (r *release) report(problem model.Problem) {
	r.result.Problems = append(r.result.Problems, problem)
}

func (r *release) unloadable(err error) {
	problem := model.Problem{Span: helmchart.Anchor(r.FS, r.Chart), Message: "the chart cannot be loaded: " + model.Reason(err).Error(), Broken: r.Named}
	if fault, ok := errors.AsType[*tree.Error](err); ok {
		_, isBroken := errors.AsType[brokenValues](err)
		problem.Span, problem.Broken = fault.Span, r.Named || fault.Limit || isBroken
	}
	r.report(problem)
	for _, values := range r.Values {
		r.readBare(values)
	}
	if r.chart != nil {
		r.readUnrendered(r.chart)
	}
}

// renderWhatWorks gets past what a chart demands and what its tolerations break. Then it leaves out the templates that
// still fail, one by one, and reads those as text.
func (r *release) renderWhatWorks() []*document {
	const mostFailures, mostDiagnoses = 40, 2
	var whole variant
	if r.Sample {
		whole.only = r.podTemplates()
	}
	for diagnoses := 0; ; {
		documents, failed := r.render(whole)
		if r.stub(failed) {
			continue
		}
		if failed != nil && failed.demanded && !r.lenient {
			r.reportFailure(failed)
			r.lenient = true
			r.result.Unfinished = r.result.Unfinished || !r.isRequired(failed.span)
			continue
		}
		if diagnoses++; diagnoses <= mostDiagnoses && !r.misfilled && r.setAsideCulprits(r.judge(documents, failed)) {
			r.result.Unfinished = true
			continue
		}
		if failed == nil {
			return documents
		}
		if blamed := r.blameBlockForFailure(failed); len(r.dropped) == 0 {
			if !blamed {
				r.reportFailure(failed)
			}
			for _, layer := range r.layers() {
				r.readBare(layer.root)
			}
		}
		if failed.template == nil || r.dropped[failed.template] != nil || len(r.dropped) == mostFailures {
			r.readUnrendered(r.chart)
			return nil
		}
		r.dropped[failed.template] = failed
		r.recover(failed.template)
	}
}

var undefinedTemplate = regexp.MustCompile(`no template ("[^"]+") associated|template ("[^"]+") not defined`)

// stub defines a named template that a render failed for, so that it prints something unknown.
func (r *release) stub(failed *failure) bool {
	const mostStubs = 60
	if failed == nil || !r.chart.lacksDependency() || strings.Count(r.stubs, "\n") == mostStubs {
		return false
	}
	match := undefinedTemplate.FindStringSubmatch(failed.reason)
	if match != nil {
		if r.stubs == "" {
			r.reportFailure(failed)
		}
		r.stubs, r.result.Unfinished = r.stubs+"{{ define "+match[1]+match[2]+" }}__MISSING__{{ end }}\n", true
	}
	return match != nil
}

func (r *release) reportFailure(failed *failure) {
	problem := model.Problem{Span: failed.span.Or(helmchart.Anchor(r.FS, r.Chart)), Message: "the chart does not render in full: " + failed.reason}
	switch {
	case failed.limit:
		problem.Broken = true
	case r.Sample, r.HasOtherReleases && (failed.demanded || r.lenient):
		return
	case failed.demanded && !r.lenient:
		problem.Message = "the chart is rendered without a value that it asks for: " + failed.reason
		problem.Hint = "give the value with --values or --set"
	case !failed.parsing && r.chart.lacksDependency():
		problem.Hint = "run helm dependency build"
	default:
		problem.Broken = r.Named && !r.lenient && !r.misfilled
	}
	r.report(problem)
}

// isRequired tells a call of required, whose value a stand-in replaces, from one of fail, which may mean anything.
func (r *release) isRequired(span model.Span) bool {
	template := r.templateAt(span)
	return template != nil && strings.Contains(template.text().Line(span.Line), "required ")
}

func (r *release) unparsable(document *document) {
	r.recover(document.template)
	if !document.err.Limit && (r.blameBlockForSyntax(document) || r.Sample) {
		return
	}
	r.report(model.Problem{
		Span:    document.template.lineLike(document.faultLine),
		Message: fmt.Sprintf("what this template renders is not YAML: %s", document.err.Message),
		Broken:  r.Named && !r.lenient && !r.misfilled && !r.chart.lacksDependency() || document.err.Limit,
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
			Message: fmt.Sprintf("the dependency %q is not in charts/ or the repository, so the chart is rendered without it", dependency.name),
			Hint:    "run helm dependency build",
		})
		for _, layer := range r.layers() {
			r.readBare(layer.at(path))
		}
	}
}
