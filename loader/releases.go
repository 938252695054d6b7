package loader

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	helmchart "github.com/kubetaint/kubetaint/loader/internal/helm/chart"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/vfs"
	"github.com/kubetaint/kubetaint/loader/internal/helm"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
)

// indexCharts plans the releases of each chart. It renders none.
func (l *load) indexCharts() error {
	flagged, err := l.planFlaggedRelease()
	if err != nil {
		return err
	}
	for _, c := range l.charts {
		if c != flagged && !c.Library {
			l.planConfiguredReleases(c)
		}
	}
	for _, c := range l.charts {
		if c == flagged || c.Library {
			continue
		}
		l.planValueSets(c)
		// A chart's defaults are checked in any case, but where it has releases nobody runs them as they stand.
		defaults := l.planRelease(c, nil)
		defaults.base, defaults.job.Chart.HasOtherReleases = c.deployed, c.deployed
	}
	if flagged != nil {
		for _, f := range flagged.files {
			f.consumed = f.consumed || valueSetName.MatchString(model.Relative(flagged.Path, f.path)) // the flags replace these sets
		}
		l.renders = slices.DeleteFunc(l.renders, func(r *render) bool { return r.chart == flagged && len(r.askers) > 0 })
	}
	l.scopeReleases()
	return nil
}

func (l *load) planConfiguredReleases(c *chart) {
	for _, release := range l.Config.Releases {
		if release.Chart == c.Path {
			r := l.planRelease(c, release.Values)
			job := r.job.Chart
			job.ReleaseName, job.Namespace = cmp.Or(job.ReleaseName, release.Name), cmp.Or(job.Namespace, release.Namespace)
			r.cluster, c.deployed = release.Cluster, true
		}
	}
}

var (
	valueSetName = regexp.MustCompile(`^(ci/[^/]+|values[-._][^/]+|[^/]+[-._]values)\.ya?ml$`)
	placingWord  = regexp.MustCompile(`oleration|nodeSelector|ffinity`)
)

// planValueSets makes a release of each values file beside a chart that no other release uses.
func (l *load) planValueSets(c *chart) {
	var silent []*render
	placed := false
	for _, f := range c.files {
		name := model.Relative(c.Path, f.path)
		if f.consumed || !valueSetName.MatchString(name) || strings.Contains(name, "schema") {
			continue
		}
		values := l.readValues(f.path)
		if values.err != nil || values.root.Has("apiVersion") && values.root.Has("metadata") {
			continue
		}
		r := l.planRelease(c, []string{f.path})
		r.job.Chart.Named, r.job.Chart.Sample = false, strings.HasPrefix(name, "ci/")
		r.base, c.deployed = r.job.Chart.Sample, c.deployed || !r.job.Chart.Sample
		if !placingWord.MatchString(values.text.Content) {
			silent = append(silent, r)
		} else if !r.base {
			placed = true
		}
	}
	// A file that says nothing of placement, beside one that does, is likely laid over it.
	for _, r := range silent {
		r.base = r.base || placed
	}
}

// planRelease plans one render of a chart, with values from files.
func (l *load) planRelease(c *chart, values []string) *render {
	r := &render{chart: c, anchor: helmchart.Anchor(l.fsys, c.Path)}
	r.homes = []string{c.Path}
	r.job.Chart = &helm.Job{
		FS: l.fsys, Reader: l.reader, Chart: c.Path, Named: l.targets[c.Path], Dependencies: c.loans,
		ReleaseName: l.ReleaseName, Namespace: l.Namespace, KubeVersion: l.Config.KubeVersion, APIVersions: l.APIVersions,
	}
	r.job.Chart.Reader.Via = l.show(c.Path)
	for _, path := range values {
		l.addValues(r, path)
	}
	if len(values) > 0 {
		r.job.Chart.Reader.Via += " with " + l.show(values[len(values)-1])
	}
	l.renders = append(l.renders, r)
	return r
}

// addValues gives a release a values file, which from then on is judged only through releases.
func (l *load) addValues(r *render, path string) {
	r.inputs, r.values, r.homes = append(r.inputs, path), append(r.values, path), append(r.homes, path)
	if f := l.byPath[path]; f != nil {
		f.consumed = true
	}
	values := l.readValues(path)
	if values.text == nil {
		r.problems = append(r.problems, vfs.Unreadable(model.FileStart(path), "this file", values.err))
		return
	}
	if fault, failed := errors.AsType[*tree.Error](values.err); failed {
		r.problems = append(r.problems, model.Problem{
			Span: fault.Span, Message: "these values do not parse: " + fault.Message,
			Broken: manifest.IsLoadError(values.text.Content, fault),
		})
		return
	}
	r.job.Chart.Values = append(r.job.Chart.Values, values.root)
}

// valuesFile is a file of values. err says why it has no text, or else why it has no root.
type valuesFile struct {
	text *tree.Text
	root *tree.Node
	err  error
}

// readValues reads and parses a file once, however many releases use it.
func (l *load) readValues(path string) valuesFile {
	values, known := l.valuesFiles[path]
	if known {
		return values
	}
	if values.text, values.err = l.text(path); values.err == nil {
		values.root, values.err = helmchart.ParseValues(values.text)
	}
	l.valuesFiles[path] = values
	return values
}

// scopeReleases reports each release that a named file feeds. A values file feeds only the releases that use it.
func (l *load) scopeReleases() {
	readers := map[string]map[*chart]bool{}
	for _, r := range l.renders {
		for _, path := range r.values {
			if readers[path] == nil {
				readers[path] = map[*chart]bool{}
			}
			readers[path][r.chart] = true
		}
	}
	for _, r := range l.renders {
		if r.chart == nil {
			continue
		}
		r.job.Chart.Shared = slices.DeleteFunc(slices.Clone(r.values), func(path string) bool { return len(readers[path]) == 1 })
		r.inputs = append(r.inputs, l.chartInputs(r.chart.Path, r.chart.loans)...)
		for _, f := range r.chart.files {
			if !f.consumed {
				r.inputs = append(r.inputs, f.path) // a template may read it
			}
		}
		l.reportIfNamed(r)
	}
}
