package loader

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/helm"
	"github.com/kubetaint/kubetaint/loader/internal/source"
)

// chart is a chart that is rendered on its own: a folder or an archive.
type chart struct {
	path string
	helm.Description
	// files are those in the chart's folder.
	files []*file
}

// findCharts gives each file to the chart that holds it. A subchart belongs to its parent, unless it was named.
func (l *load) findCharts() {
	folders := map[string]bool{}
	for _, f := range l.files {
		if filepath.Base(f.path) == "Chart.yaml" {
			folders[filepath.Dir(f.path)] = true
		}
	}
	alone := maps.Clone(l.targets)
	for _, release := range l.Config.Releases {
		alone[release.Chart] = true
	}
	charts := map[string]*chart{}
	for _, f := range l.files {
		home := ""
		for folder := filepath.Dir(f.path); len(folders) > 0 && filepath.Dir(folder) != folder && !alone[home]; folder = filepath.Dir(folder) {
			if folders[folder] && (home == "" || filepath.Dir(home) == filepath.Join(folder, "charts")) {
				home = folder
			}
		}
		if f.format == archiveFormat && filepath.Dir(f.path) != filepath.Join(home, "charts") {
			home = f.path
		}
		if home == "" {
			continue
		}
		if charts[home] == nil {
			charts[home] = &chart{path: home}
			l.charts = append(l.charts, charts[home])
		}
		f.chart, f.consumed = charts[home], isChartPart(home, f.path)
		f.chart.files = append(f.chart.files, f)
	}
}

func isChartPart(chart, path string) bool {
	top, _, _ := strings.Cut(model.Relative(chart, path), "/")
	return slices.Contains([]string{".", "Chart.yaml", "requirements.yaml", "values.yaml", "values.schema.json", "templates", "crds", "charts"}, top)
}

// indexCharts plans the releases of each chart. It renders none.
func (l *load) indexCharts() error {
	_ = inParallel(l, "reading", l.charts, func(c *chart) error {
		c.Description = helm.Describe(l.area, c.path)
		return nil
	})
	flagged, err := l.planFlaggedRelease()
	if err != nil {
		return err
	}
	for _, c := range l.charts {
		if c == flagged || c.Library {
			continue
		}
		deployed := l.planConfiguredReleases(c)
		// A chart's defaults are checked in any case, but where it has releases nobody runs them as they stand.
		defaults := l.planRelease(c, nil)
		defaults.base, defaults.job.Chart.Spare = deployed, deployed
	}
	l.scopeReleases()
	return nil
}

func (l *load) planConfiguredReleases(c *chart) (found bool) {
	for _, release := range l.Config.Releases {
		if release.Chart == c.path {
			r := l.planRelease(c, release.Values)
			job := r.job.Chart
			job.ReleaseName, job.Namespace = cmp.Or(job.ReleaseName, release.Name), cmp.Or(job.Namespace, release.Namespace)
			r.cluster, found = release.Cluster, true
		}
	}
	return found
}

// planRelease plans one render of a chart, with values from files.
func (l *load) planRelease(c *chart, values []string) *render {
	r := &render{chart: c, anchor: helm.Anchor(c.path)}
	r.homes = []string{c.path}
	r.job.Chart = &helm.Job{
		Area: l.area, Reader: l.reader, Chart: c.path, Named: l.targets[c.path],
		ReleaseName: l.ReleaseName, Namespace: l.Namespace, KubeVersion: l.Config.KubeVersion, APIVersions: l.APIVersions,
	}
	r.job.Chart.Reader.Via = l.show(c.path)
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
	r.inputs, r.homes = append(r.inputs, path), append(r.homes, path)
	if f := l.byPath[path]; f != nil {
		f.consumed = true
	}
	text, err := l.text(path)
	if err != nil {
		r.problems = append(r.problems, source.Unreadable(model.FileStart(path), "this file", err))
		return
	}
	values, err := helm.ParseValues(text)
	if fault, failed := errors.AsType[*tree.Error](err); failed {
		r.problems = append(r.problems, model.Problem{
			Span: fault.Span, Message: "these values do not parse: " + fault.Message,
			Broken: fault.Limit || strings.Contains(text.Content, "olerations") && !strings.Contains(text.Content, "{{"),
		})
		return
	}
	r.job.Chart.Values = append(r.job.Chart.Values, values)
}

// planFlaggedRelease applies the value flags to the one chart that the paths stand for.
func (l *load) planFlaggedRelease() (*chart, error) {
	sets, err := l.sets()
	if err != nil || len(sets)+len(l.Values) == 0 {
		return nil, err
	}
	var candidates []string
	var chosen *chart
	for _, c := range l.charts {
		if !c.Library && slices.ContainsFunc(c.files, func(f *file) bool { return f.scope == model.Reported }) {
			chosen, candidates = c, append(candidates, l.show(c.path))
		}
	}
	switch {
	case len(candidates) == 0:
		return nil, errors.New("--values and --set need a chart, and the paths hold none")
	case len(candidates) > 1:
		return nil, fmt.Errorf("--values and --set need one chart, and the paths hold %d (%s, %s): name one, or list releases: in .kubetaint.yaml",
			len(candidates), candidates[0], candidates[1])
	}
	var values []string
	for _, path := range l.Values {
		resolved, err := l.resolve(path)
		if err != nil {
			return nil, fmt.Errorf("--values: %w", err)
		}
		if _, err := l.text(resolved); err != nil {
			return nil, fmt.Errorf("--values: %w", cannotRead(path, err))
		}
		values = append(values, resolved)
	}
	r := l.planRelease(chosen, values)
	r.scope, r.job.Chart.Sets, r.job.Chart.Reader.Via = model.Reported, sets, l.show(chosen.path)
	for i := range r.problems {
		r.problems[i].Broken = true
	}
	return chosen, nil
}

// sets returns the --set flags in the order in which Helm applies them.
func (l *load) sets() ([]helm.Set, error) {
	var sets []helm.Set
	flags := []string{"set-json", "set", "set-string", "set-file"}
	for i, texts := range [][]string{l.SetJSON, l.Set, l.SetString, l.SetFile} {
		for _, text := range texts {
			set := helm.Set{Flag: flags[i], Text: text, Files: map[string]string{}}
			if err := l.completeSet(set); err != nil {
				return nil, fmt.Errorf("--%s: %w", set.Flag, err)
			}
			sets = append(sets, set)
		}
	}
	return sets, nil
}

func (l *load) completeSet(set helm.Set) error {
	names, err := set.FileNames()
	if err != nil {
		return err
	}
	for _, name := range names {
		path, err := l.resolve(name)
		if err != nil {
			return err
		}
		text, err := l.text(path)
		if err != nil {
			return cannotRead(name, err)
		}
		set.Files[name] = text.Content
	}
	return set.Apply(map[string]any{})
}

// scopeReleases reports each release that a named file feeds. A values file feeds only the releases that use it.
func (l *load) scopeReleases() {
	values := map[string]bool{}
	for _, r := range l.renders {
		for _, path := range r.inputs {
			values[path] = values[path] || r.chart != nil
		}
	}
	for _, r := range l.renders {
		if r.chart == nil {
			continue
		}
		for _, f := range r.chart.files {
			if isChartPart(r.chart.path, f.path) || !values[f.path] {
				r.inputs = append(r.inputs, f.path)
			}
		}
		if slices.ContainsFunc(r.inputs, l.named) {
			r.scope = model.Reported
		}
	}
}
