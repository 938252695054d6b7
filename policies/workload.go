package policies

import (
	"slices"
	"strconv"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/placement"
)

// workload is an item of data.kubetaint.workloads.
type workload struct {
	Namespace   string       `json:"namespace"`
	DaemonSet   bool         `json:"daemonSet"`
	Resources   []string     `json:"resources"`
	Tolerations []toleration `json:"tolerations"`
	Pools       []fit        `json:"pools"`
}

type toleration struct {
	Key      string `json:"key"`
	Operator string `json:"operator"`
	Value    string `json:"value"`
	Effect   string `json:"effect"`
	Seconds  *int64 `json:"tolerationSeconds,omitempty"`
	// Path is left out for an entry that Kubernetes adds.
	Path    []any   `json:"path,omitempty"`
	Matches []match `json:"matches"`
}

// match is a lasting taint that keeps other pods out of a pool, and that an entry tolerates.
type match struct {
	Pool    string `json:"pool"`
	Cluster string `json:"cluster"`
	Key     string `json:"key"`
	Value   string `json:"value"`
	Effect  string `json:"effect"`
}

type fit struct {
	Name    string `json:"name"`
	Cluster string `json:"cluster"`
	Fit     string `json:"fit"`
	// Selected means that the workload asks for the pool by a label that it declares.
	Selected bool `json:"selected"`
}

func describeWorkload(w *placement.Workload, clusters []*model.Cluster) workload {
	described := workload{Namespace: w.Object.Namespace, DaemonSet: w.IsDaemonSet(), Resources: append([]string{}, w.Pod.Resources...), Tolerations: []toleration{}, Pools: []fit{}}
	for i := range w.Tolerations {
		if entry := &w.Tolerations[i]; entry.Known() {
			described.Tolerations = append(described.Tolerations, describeToleration(w, i, clusters))
		}
	}
	for _, cluster := range clusters {
		for _, pool := range cluster.Pools {
			described.Pools = append(described.Pools, fit{pool.Name, cluster.Name, w.Judge(pool, placement.NodeState).Fit().String(), w.SinglesOut(pool)})
		}
	}
	return described
}

func describeToleration(w *placement.Workload, index int, clusters []*model.Cluster) toleration {
	entry := &w.Tolerations[index]
	described := toleration{Key: entry.Key.Text, Operator: entry.Op(), Value: entry.Value.Text, Effect: entry.Effect.Text, Matches: []match{}}
	if seconds, limited := entry.Limit(); limited {
		described.Seconds = &seconds
	}
	if path := slices.Concat(w.Pod.Path, []string{"tolerations", strconv.Itoa(index)}); !entry.Span.IsZero() && w.Object.Document.Locate(path).Position() == entry.Span.Position() {
		for _, step := range path {
			if number, err := strconv.Atoi(step); err == nil {
				described.Path = append(described.Path, number)
			} else {
				described.Path = append(described.Path, step)
			}
		}
	}
	for _, cluster := range clusters {
		for _, pool := range cluster.Pools {
			for i := range pool.Taints {
				taint := &pool.Taints[i]
				if !taint.Startup && !taint.Effect.Is(model.PreferNoSchedule) && placement.Tolerates(entry, taint) == placement.Yes && !placement.NodeState(pool, taint) {
					described.Matches = append(described.Matches, match{pool.Name, cluster.Name, taint.Key.Text, taint.Value.Text, taint.Effect.Text})
				}
			}
		}
	}
	return described
}
