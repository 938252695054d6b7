package helm

import (
	helmchart "github.com/kubetaint/kubetaint/loader/internal/helm/chart"

	"github.com/kubetaint/kubetaint/internal/vfs"
)

// borrow adds the loans that the chart has no subchart for. One that does not load stays absent.
func (b *bundle) borrow(fsys vfs.FS, loans []helmchart.LocalDependency, standIn bool) {
	for _, loan := range loans {
		if b.subchart(loan.Name) != nil {
			continue
		}
		files, err := readChart(fsys, loan.Path)
		if err != nil {
			continue
		}
		for _, f := range files {
			f.source.StandIn = standIn || !loan.Fits
		}
		sub, err := assemble(files, 1)
		if err != nil {
			continue
		}
		sub.borrowed, sub.standIn = true, standIn || !loan.Fits
		sub.borrow(fsys, loan.Dependencies, sub.standIn)
		b.subcharts = append(b.subcharts, sub)
		for _, dependency := range b.metadata.Dependencies {
			if dependency.Name == loan.Name {
				dependency.Version = loan.Version // Helm gives an alias only to a version that fits
			}
		}
	}
}
