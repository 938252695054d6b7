package helm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	helmchart "github.com/kubetaint/kubetaint/loader/internal/helm/chart"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
)

// maxNesting bounds subcharts within subcharts, which an archive could otherwise make endless.
const maxNesting = 12

// bundle is a chart, read once. Each render gets a fresh chart.Chart from it, since Helm changes what it is given.
type bundle struct {
	metadata *chart.Metadata
	// declared holds the items of the dependencies list.
	declared  []*tree.Node
	values    *tree.Node
	templates []*file
	others    []*file
	subcharts []*bundle
	// borrowed means that it comes from elsewhere in the repository, and standIn that its version is another.
	borrowed, standIn bool
	reading           *reading
}

// lastLoaded serves the next release of the same chart. A worker does one job at a time.
var lastLoaded struct {
	path  string
	chart *bundle
}

// load reads a chart. With an error it may still return the part that could be read.
func load(job Job) (*bundle, error) {
	if lastLoaded.path == job.Chart {
		return lastLoaded.chart, nil
	}
	files, err := readChart(job.FS, job.Chart)
	if err != nil {
		return nil, err
	}
	chart, err := assemble(files, 0)
	if err == nil {
		chart.borrow(job.FS, job.Dependencies, false)
		lastLoaded.path, lastLoaded.chart = job.Chart, chart
	}
	return chart, err
}

func assemble(files []*file, depth int) (*bundle, error) {
	b := &bundle{}
	var descriptions []*file
	var firstErr error
	nested := map[string][]*file{}
	for _, f := range files {
		switch top, rest, _ := strings.Cut(f.name, "/"); {
		case f.name == "Chart.yaml", f.name == "requirements.yaml":
			descriptions = append(descriptions, f)
		case f.name == "values.yaml":
			b.values, firstErr = parseDefaults(f)
		case top == "templates":
			b.templates = append(b.templates, f)
		case top == "charts" && rest != "" && !strings.ContainsAny(rest[:1], "_."):
			name, inner, _ := strings.Cut(rest, "/")
			nested[name] = append(nested[name], &file{name: inner, data: f.data, source: f.source})
		default:
			b.others = append(b.others, f)
		}
	}
	if err := cmp.Or(b.describe(descriptions), firstErr); err != nil {
		return b, err
	}
	for _, name := range slices.Sorted(maps.Keys(nested)) {
		if err := b.addSubchart(name, nested[name], depth+1); err != nil {
			return b, err
		}
	}
	return b, nil
}

// brokenValues is a values.yaml whose syntax is an error however its chart is reached.
type brokenValues struct{ error }

func (b brokenValues) Unwrap() error { return b.error }

func parseDefaults(f *file) (*tree.Node, error) {
	root, err := helmchart.ParseValues(f.text())
	if fault, failed := errors.AsType[*tree.Error](err); failed && manifest.IsLoadError(f.text().Content, fault) {
		return nil, brokenValues{err}
	}
	return root, err
}

// describe has Helm read and validate Chart.yaml and requirements.yaml.
func (b *bundle) describe(descriptions []*file) error {
	var buffered []*loader.BufferedFile
	var where model.Span
	for _, f := range descriptions {
		root, err := f.text().Parse()
		if err != nil {
			return err
		}
		where = where.Or(f.text().LineSpan(1))
		b.declared = append(b.declared, root.Get("dependencies").Elements()...)
		buffered = append(buffered, &loader.BufferedFile{Name: f.name, Data: []byte(f.text().Content)})
	}
	loaded, err := loader.LoadFiles(buffered)
	switch {
	case err == nil:
		b.metadata = loaded.Metadata
	case !where.IsZero():
		return &tree.Error{Span: where, Message: err.Error()}
	}
	return err
}

func (b *bundle) addSubchart(name string, files []*file, depth int) (err error) {
	if depth > maxNesting {
		return &tree.Error{Span: model.FileStart(files[0].source.File), Message: fmt.Sprintf("subcharts nest past the limit of %d", maxNesting), Limit: true}
	}
	if path.Ext(name) == ".tgz" {
		if files, err = unpack(files[0]); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(files, func(f *file) bool { return f.name == "Chart.yaml" }) {
		return nil
	}
	sub, err := assemble(files, depth)
	b.subcharts = append(b.subcharts, sub)
	return err
}

// dependency is a subchart under the name that its values have.
type dependency struct {
	name, condition string
	span            model.Span
	// imports means that the parent takes some of its values under other names.
	imports bool
	// chart is nil if the subchart is absent.
	chart *bundle
}

func (b *bundle) dependencies() []dependency {
	var found []dependency
	used := map[*bundle]bool{}
	for _, declared := range b.declared {
		name, _ := declared.Pair("name")
		if name.Value == nil {
			continue
		}
		next := dependency{name: cmp.Or(declared.Scalar("alias"), name.Value.Text), span: name.Span(), chart: b.subchart(name.Value.Text)}
		next.condition, next.imports = declared.Scalar("condition"), declared.Has("import-values")
		used[next.chart] = true
		found = append(found, next)
	}
	for _, sub := range b.subcharts {
		if !used[sub] && sub.metadata != nil {
			found = append(found, dependency{name: sub.metadata.Name, chart: sub})
		}
	}
	return found
}

func (b *bundle) subchart(name string) *bundle {
	for _, sub := range b.subcharts {
		if sub.metadata != nil && sub.metadata.Name == name {
			return sub
		}
	}
	return nil
}

// lacksDependency counts one that is borrowed too, since a chart of that name may be another thing.
func (b *bundle) lacksDependency() bool {
	return slices.ContainsFunc(b.dependencies(), func(d dependency) bool { return d.chart == nil || d.chart.borrowed || d.chart.lacksDependency() })
}
