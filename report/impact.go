package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/kubetaint/kubetaint/internal/placement"
	"github.com/kubetaint/kubetaint/internal/spell"
)

type jsonChange struct {
	jsonWorkload
	Pool         string `json:"pool"`
	Change       string `json:"change"`
	AfterSeconds *int64 `json:"afterSeconds"`
	NowhereLeft  bool   `json:"nowhereLeft"`
	Uncertain    bool   `json:"uncertain"`
}

// WriteImpact says what a change of taints would do, as text, json or markdown.
func WriteImpact(out io.Writer, changes []placement.Change, options Options) error {
	if options.Format == "json" {
		return impactJSON(out, changes, options)
	}
	w := newTableWriter(out, options)
	var workloads []*placement.Workload
	for _, change := range changes {
		workloads = append(workloads, change.Workload)
	}
	names := workloadNames(workloads, w.directory)
	var rows [][]string
	var stranded []string
	for i := 0; i < len(changes); {
		change, pools := changes[i], placement.Shape{}
		for ; i < len(changes) && changes[i].Workload == change.Workload && outcome(changes[i]) == outcome(change); i++ {
			pools = append(pools, changes[i].Pools...)
		}
		where, left := shapeName(pools), ""
		if len(pools) == 2 {
			where = pools[0].Name + ", " + pools[1].Name
		}
		if change.Cluster.Name != "" {
			where += " in " + change.Cluster.Name
		}
		if change.NowhereLeft {
			left, stranded = "nowhere left", append(stranded, names[change.Workload])
		}
		rows = append(rows, []string{names[change.Workload], where, outcome(change), left})
	}
	if len(rows) == 0 {
		if len(options.Unseen) == 0 {
			w.paragraph("No workload is affected.")
		} else {
			w.paragraph("No workload that was seen is affected.")
		}
		w.unseen(options.Unseen)
		return w.out.Flush()
	}
	w.table([]string{"WORKLOAD", "POOL", "CHANGE", ""}, fold(rows))
	summary := spell.Count(len(names), "workload") + " affected"
	if len(stranded) > 0 {
		summary += fmt.Sprintf("; %d with nowhere left to run", len(slices.Compact(stranded)))
		if slices.ContainsFunc(changes, func(change placement.Change) bool { return change.NowhereLeft && !change.Cluster.Complete }) {
			summary += " among the pools that are known"
		}
	}
	w.paragraph(summary + ".")
	w.unseen(options.Unseen)
	return w.out.Flush()
}

func outcome(change placement.Change) string {
	text := "let in"
	switch {
	case change.Kind == placement.Blocked:
		text = "can no longer be placed"
	case change.Kind == placement.Evicted && change.AfterSeconds == 0:
		text = "evicted at once"
	case change.Kind == placement.Evicted:
		text = fmt.Sprintf("evicted after %d s", change.AfterSeconds)
	}
	if change.Uncertain {
		return text + " (uncertain)"
	}
	return text
}

func impactJSON(out io.Writer, changes []placement.Change, options Options) error {
	items := []jsonChange{}
	for _, change := range changes {
		item := jsonChange{jsonWorkload: newJSONWorkload(change.Workload, change.Cluster, options.Directory), Change: change.Kind, NowhereLeft: change.NowhereLeft, Uncertain: change.Uncertain}
		if change.Kind == placement.Evicted {
			item.AfterSeconds = &change.AfterSeconds
		}
		for _, pool := range change.Pools {
			item.Pool = pool.Name
			items = append(items, item)
		}
	}
	return encodeJSON(out, struct {
		Version int          `json:"version"`
		Changes []jsonChange `json:"changes"`
		Unseen  []jsonUnseen `json:"unseen"`
	}{1, items, unseenJSON(options)})
}
