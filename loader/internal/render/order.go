package render

import (
	"cmp"

	"github.com/kubetaint/kubetaint/loader/internal/plan"
)

// longestFirst orders renders so that no large one is left to run alone at the end. The releases of a chart stay together,
// so that a worker meets the chart again while it has it loaded.
func longestFirst(a, b *plan.Part) int {
	first, second := effortOf(a), effortOf(b)
	return cmp.Or(
		cmp.Compare(second.files, first.files),
		cmp.Compare(first.chart, second.chart),
		cmp.Compare(second.share, first.share),
	)
}

// effort is what is known of a render's cost beforehand.
type effort struct {
	files int
	chart string
	share share
}

// share is how much of its files a render runs.
type share int

const (
	// A sample runs only the templates that its values can change.
	someTemplates share = iota
	everything
)

func effortOf(part *plan.Part) effort {
	release := part.Release()
	switch {
	case release == nil:
		return effort{files: len(part.Inputs), share: everything}
	case release.Chart == nil:
		return effort{chart: release.Location().Path, share: everything}
	case part.Role == plan.Sample:
		return effort{len(release.Chart.Inputs), release.Chart.Path, someTemplates}
	}
	return effort{len(release.Chart.Inputs), release.Chart.Path, everything}
}
