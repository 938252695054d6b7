package report

import (
	"fmt"
	"strconv"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/spell"
)

type jsonUnseen struct {
	Object model.ObjectRef `json:"object"`
	File   string          `json:"file"`
	Line   int             `json:"line"`
	Reason string          `json:"reason"`
}

func unseenJSON(options Options) []jsonUnseen {
	items := []jsonUnseen{}
	for _, unseen := range options.Unseen {
		items = append(items, jsonUnseen{unseen.Object, model.Relative(options.Directory, unseen.Span.File()), lineOf(unseen.Span), unseen.Reason})
	}
	return items
}

// lineOf returns a span's line in its file. A member of an archive has none there.
func lineOf(span model.Span) int {
	if span.Origin().Member != "" {
		return 1
	}
	return span.Line
}

// sources counts what deploys workloads. A generator makes releases, and a base is a folder.
func sources(count int) string {
	if count == 1 {
		return "1 release or folder"
	}
	return strconv.Itoa(count) + " releases or folders"
}

// unseenClause says how much a run did not see, and what would show it.
func unseenClause(summary model.Summary) string {
	clause := "the workloads of " + sources(summary.Unseen) + " were not seen"
	if summary.EstimatedReleases > 0 {
		clause += " (" + spell.Count(summary.EstimatedReleases, "release") + " only estimated from values)"
	}
	if summary.Fetchable > 0 {
		clause += fmt.Sprintf(", and --fetch renders %d of them", summary.Fetchable)
	}
	return clause
}

// unseen lists the first few things that a table leaves out.
func (w tableWriter) unseen(all []model.Unseen) {
	const most = 10
	if len(all) == 0 {
		return
	}
	var rows [][]string
	for _, unseen := range all[:min(len(all), most)] {
		place := model.Relative(w.directory, unseen.Span.File()) + ":" + strconv.Itoa(lineOf(unseen.Span))
		rows = append(rows, []string{unseen.Object.String(), place, unseen.Reason})
	}
	if !w.markdown {
		w.printf("\n")
	}
	w.table([]string{"NOT SEEN", "WHERE", "WHY"}, rows)
	summary := "The workloads of " + sources(len(all)) + " were not seen, so this answer has at most estimates of them"
	if len(all) > most {
		summary += fmt.Sprintf("; --format json lists the other %d", len(all)-most)
	}
	w.paragraph(summary + ".")
}
