package helm

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/vfs"
)

// Description is what the index needs to know of a chart.
type Description struct {
	Path, Name, Version string
	Library             bool
	Needs               []Need
}

// Need is a dependency as a chart declares it.
type Need struct{ Name, Version, Repository string }

// Describe reads a folder's Chart.yaml. What is wrong with that is left for the render to report.
func Describe(fsys vfs.FS, chart string) Description {
	description := Description{Path: chart}
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		text, err := fsys.Text(filepath.Join(chart, name))
		if err != nil {
			continue
		}
		root, _ := text.Parse()
		if name == "Chart.yaml" {
			description.Name, description.Version, description.Library = root.Scalar("name"), root.Scalar("version"), root.Scalar("type") == "library"
		}
		for _, item := range root.Get("dependencies").Elements() {
			description.Needs = append(description.Needs, Need{item.Scalar("name"), item.Scalar("version"), item.Scalar("repository")})
		}
	}
	return description
}

// Loan is a chart of the repository that can take the place of a dependency which is not in charts/.
type Loan struct {
	Description
	// Fits means that it has a version that the borrower asks for.
	Fits bool
	// Published means that the borrower takes it from a chart repository, so that an edit here does not reach it.
	Published bool
	Loans     []Loan
}

// Shelf is the charts that may be borrowed.
type Shelf struct {
	FS     vfs.FS
	Charts []Description
}

// Loans chooses a chart for each dependency that has one: that which it names by path, else the nearest that fits.
func (s Shelf) Loans(borrower Description) []Loan { return s.loans([]Description{borrower}) }

func (s Shelf) loans(chain []Description) []Loan {
	const deepest = 4
	borrower := chain[len(chain)-1]
	var loans []Loan
	for _, need := range borrower.Needs {
		var offers []Loan
		for _, chart := range s.candidates(borrower, need) {
			// A chart that depends on one of its own name is a wrapper, and not the thing itself.
			wrapper := slices.ContainsFunc(chart.Needs, func(other Need) bool { return other.Name == need.Name })
			if chart.Name == need.Name && !wrapper && !slices.ContainsFunc(chain, func(other Description) bool { return other.Path == chart.Path }) {
				offers = append(offers, Loan{Description: chart, Fits: need.Version == "" || chartutil.IsCompatibleRange(need.Version, chart.Version)})
			}
		}
		if len(offers) == 0 || len(chain) > deepest || slices.ContainsFunc(loans, func(loan Loan) bool { return loan.Name == need.Name }) {
			continue
		}
		distance := func(loan Loan) int {
			steps := strings.Count(model.Relative(borrower.Path, loan.Path), "/")
			if !loan.Fits {
				steps += 1000
			}
			return steps
		}
		best := slices.MinFunc(offers, func(a, b Loan) int { return cmp.Compare(distance(a), distance(b)) })
		best.Published = need.Repository != "" && !strings.HasPrefix(need.Repository, "file://")
		best.Loans = s.loans(append(slices.Clone(chain), best.Description))
		loans = append(loans, best)
	}
	return loans
}

func (s Shelf) candidates(borrower Description, need Need) []Description {
	if relative, local := strings.CutPrefix(need.Repository, "file://"); local {
		if folder, err := s.FS.Resolve(filepath.Join(borrower.Path, relative)); err == nil {
			return []Description{Describe(s.FS, folder)}
		}
	}
	return s.Charts
}

// borrow adds the loans that the chart has no subchart for. One that does not load stays absent.
func (b *bundle) borrow(fsys vfs.FS, loans []Loan, standIn bool) {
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
		sub.borrow(fsys, loan.Loans, sub.standIn)
		b.subcharts = append(b.subcharts, sub)
		for _, dependency := range b.metadata.Dependencies {
			if dependency.Name == loan.Name {
				dependency.Version = loan.Version // Helm gives an alias only to a version that fits
			}
		}
	}
}
