package placement

import (
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
)

// What a change of taints does to a workload in a pool.
const (
	Evicted  = "evicted"
	Blocked  = "blocked"
	Admitted = "admitted"
)

// Change is one outcome for a workload, in pools that are alike.
type Change struct {
	*Workload
	Cluster *model.Cluster
	Pools   Shape
	Kind    string
	// AfterSeconds is how long its pods stay, if they are evicted.
	AfterSeconds int64
	NowhereLeft  bool
	// Uncertain means that something unknown has a say: it may not run there, or may tolerate the taint.
	Uncertain bool
}

// Impact says what adding and removing taints on the chosen pools would do.
func (t *Table) Impact(taints []model.Taint, chosen func(*model.Pool) bool) []Change {
	touched := NewShapes(slices.DeleteFunc(slices.Clone(t.Pools), func(pool *model.Pool) bool { return !chosen(pool) }))
	spared := NewShapes(slices.DeleteFunc(slices.Clone(t.Pools), chosen))
	var all []Change
	for _, w := range t.Workloads {
		var changes []Change
		remains := slices.ContainsFunc(spared.For(w), func(shape Shape) bool { return w.Judge(shape[0], nil).Fit() != No })
		for _, shape := range touched.For(w) {
			after := retainted(shape[0], taints)
			remains = remains || w.Judge(after, nil).Fit() != No
			if change := w.change(shape[0], after, taints); change.Kind != "" {
				change.Workload = w
				change.Cluster = t.Cluster
				change.Pools = shape
				changes = append(changes, change)
			}
		}
		for i := range changes {
			changes[i].NowhereLeft = !remains
		}
		all = append(all, changes...)
	}
	return all
}

// retainted returns a copy of a pool as kubectl taint --overwrite would leave it.
func retainted(pool *model.Pool, taints []model.Taint) *model.Pool {
	after := *pool
	after.Taints = slices.Clone(pool.Taints)
	for _, taint := range taints {
		replaces := taint
		replaces.Removal = true
		after.Taints = slices.DeleteFunc(after.Taints, func(old model.Taint) bool { return replaces.Removes(&old) })
		if !taint.Removal {
			after.Taints = append(after.Taints, taint)
		}
	}
	return &after
}

func (w *Workload) change(before, after *model.Pool, taints []model.Taint) Change {
	// Pods go on running on a Node that is cordoned or under pressure.
	running := w.Judge(before, func(pool *model.Pool, taint *model.Taint) bool {
		return NodeState(pool, taint) && !taint.Effect.Is(model.NoExecute)
	}).Fit()
	was, will := w.Judge(before, nil).Fit(), w.Judge(after, nil).Fit()
	evicts, blocks := No, No
	for i := range taints {
		taint := &taints[i]
		isSame := func(old model.Taint) bool { return !old.Startup && old.String() == taint.String() }
		if taint.Removal || slices.ContainsFunc(before.Taints, isSame) {
			continue
		}
		_, limited := w.stay(taint)
		evicts = max(evicts, limited)
		blocks = max(blocks, Yes-w.admitted(after, taint))
	}
	switch {
	case running != No && evicts != No:
		return Change{Kind: Evicted, AfterSeconds: w.shortestStay(after), Uncertain: min(running, evicts) == Unknown}
	case was != No && blocks != No:
		return Change{Kind: Blocked, Uncertain: min(was, blocks) == Unknown}
	case was == No && will != No:
		return Change{Kind: Admitted, Uncertain: will == Unknown}
	}
	return Change{}
}

// shortestStay returns the seconds until the first certain eviction from a pool, or zero if none is certain.
func (w *Workload) shortestStay(pool *model.Pool) int64 {
	var stays []int64
	for i := range pool.Taints {
		if seconds, limited := w.stay(&pool.Taints[i]); limited == Yes {
			stays = append(stays, seconds)
		}
	}
	if len(stays) == 0 {
		return 0
	}
	return slices.Min(stays)
}

// stay says whether a taint evicts the pod, and after how many seconds.
func (w *Workload) stay(taint *model.Taint) (seconds int64, limited Answer) {
	if !taint.Effect.Is(model.NoExecute) || taint.Startup {
		return 0, No
	}
	entry, matched := w.Decider(taint)
	if matched != Yes {
		return 0, Yes - matched
	}
	seconds, timed := entry.Limit()
	return max(seconds, 0), answer(timed)
}
