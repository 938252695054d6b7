package loader

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	helmchart "github.com/kubetaint/kubetaint/loader/internal/helm/chart"

	"github.com/kubetaint/kubetaint/internal/model"
)

// chart is a chart that is rendered on its own: a folder or an archive.
type chart struct {
	helmchart.Description
	loans []helmchart.LocalDependency
	// deployed means that the chart has values to run with, other than its defaults.
	deployed bool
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
			charts[home] = &chart{Description: helmchart.Description{Path: home}}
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

// describeCharts learns each chart's name, and which others it may borrow.
func (l *load) describeCharts() error {
	err := inParallel(l, "reading", l.charts, func(c *chart) error {
		c.Description = helmchart.Describe(l.fsys, c.Path)
		return nil
	})
	shelf := helmchart.Repository{FS: l.fsys}
	for _, c := range l.charts {
		shelf.Charts = append(shelf.Charts, c.Description)
	}
	for _, c := range l.charts {
		c.loans = shelf.Dependencies(c.Description)
	}
	return err
}

func (l *load) chartAt(path string) *chart {
	if index := slices.IndexFunc(l.charts, func(c *chart) bool { return c.Path == path }); index >= 0 {
		return l.charts[index]
	}
	return nil
}

// chartInputs returns the files that every render of a chart reads, those of the charts that it borrows included.
// A chart that only stands in for a published one does not count.
func (l *load) chartInputs(path string, loans []helmchart.LocalDependency) (inputs []string) {
	if c := l.chartAt(path); c != nil {
		for _, f := range c.files {
			if isChartPart(path, f.path) {
				inputs = append(inputs, f.path)
			}
		}
	}
	for _, loan := range loans {
		if !loan.Published {
			inputs = append(inputs, l.chartInputs(loan.Path, loan.Dependencies)...)
		}
	}
	return inputs
}
