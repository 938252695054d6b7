package loader

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/config"
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/wellknown"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
	"github.com/kubetaint/kubetaint/loader/internal/pools"
)

// assembleClusters builds the clusters from the pools that were read, and says which of them each part runs in.
func (l *load) assembleClusters() error {
	parts := l.parts()
	defer l.assignFacts(parts)
	if l.clusterIsGiven() {
		return l.addGivenClusters(parts)
	}
	if found := poolsOf(parts, func(p *part) bool { return !p.base }); len(found) > 0 && len(l.Config.Clusters) == 0 {
		l.addCluster(&model.Cluster{Pools: found}, parts)
	}
	for _, configured := range l.Config.Clusters {
		cluster := &model.Cluster{Name: configured.Name, Pools: poolsOf(parts, listedIn(configured.Pools...)), Stated: true}
		if len(cluster.Pools) == 0 {
			return configured.Span.Error(l.Directory,
				fmt.Sprintf("the pools of cluster %q declare no node pool%s", cluster.Name, l.firstProblem(parts, configured.Pools...)))
		}
		if slices.Contains(recordedClusters(cluster.Pools), cluster.Name) {
			cluster.Pools = recordedIn(cluster.Name, cluster.Pools)
		}
		if configured.Complete {
			l.judgeCompleteness(cluster, parts, configured.Pools)
		}
		l.addCluster(cluster, l.members(cluster.Name, parts))
	}
	return nil
}

// assignFacts says for which clusters each part's policies and taint removals count: those that list it among their
// pools or their workloads. What none lists may count for any, unless it is only a base.
func (l *load) assignFacts(parts []*part) {
	for _, cluster := range l.input.Clusters {
		index := slices.IndexFunc(l.Config.Clusters, func(other config.Cluster) bool { return other.Name == cluster.Name })
		if index < 0 {
			continue
		}
		configured := l.Config.Clusters[index]
		cluster.PluginsOff = configured.PluginsOff
		listed := listedIn(slices.Concat(configured.Pools, configured.Workloads)...)
		for _, p := range parts {
			if p.cluster == cluster.Name || p.cluster == "" && listed(p) {
				p.informs = append(p.informs, cluster)
			}
		}
	}
	for _, p := range parts {
		if p.informs == nil && p.base && !p.rendered {
			p.informs = p.clusters
		} else if p.informs == nil && (!p.base || len(p.clusters) > 0) {
			p.informs = l.input.Clusters
		}
	}
}

// clusterIsGiven reports whether --cluster or --live replaces the clusters of the files and the configuration.
func (l *load) clusterIsGiven() bool { return len(l.given)+len(l.Nodes) > 0 }

// addGivenClusters makes one cluster of --cluster and --live, unless a snapshot names several.
func (l *load) addGivenClusters(parts []*part) error {
	for i, path := range l.given {
		if len(poolsOf(parts, listedIn(path))) == 0 {
			return fmt.Errorf("--cluster: %s declares no node pool%s", l.Cluster[i], l.firstProblem(parts, path))
		}
	}
	given := slices.Concat(l.Nodes, poolsOf(parts, listedIn(l.given...)))
	for _, name := range recordedClusters(given) {
		cluster := &model.Cluster{Name: name, Pools: recordedIn(name, given), Stated: true}
		l.judgeCompleteness(cluster, parts, l.given)
		l.addCluster(cluster, l.members(name, parts))
	}
	return nil
}

// recordedClusters returns the clusters that a snapshot's pools name, or else one without a name.
func recordedClusters(pools []*model.Pool) (names []string) {
	for _, pool := range pools {
		if pool.Recorded != nil && pool.Recorded.Cluster != "" && !slices.Contains(names, pool.Recorded.Cluster) {
			names = append(names, pool.Recorded.Cluster)
		}
	}
	if names == nil {
		return []string{""}
	}
	return names
}

func recordedIn(name string, pools []*model.Pool) []*model.Pool {
	return slices.DeleteFunc(slices.Clone(pools), func(pool *model.Pool) bool {
		return pool.Recorded != nil && pool.Recorded.Cluster != "" && pool.Recorded.Cluster != name
	})
}

// members returns the parts that run in a cluster. One that the configuration gives no workloads in any way runs them all.
func (l *load) members(name string, parts []*part) []*part {
	index := slices.IndexFunc(l.Config.Clusters, func(cluster config.Cluster) bool { return cluster.Name == name })
	if index < 0 {
		return parts
	}
	workloads := l.Config.Clusters[index].Workloads
	runsAll := workloads == nil && (len(l.Config.Clusters) == 1 ||
		!slices.ContainsFunc(l.Config.Releases, func(release config.Release) bool { return release.Cluster == name }))
	listed := listedIn(workloads...)
	return slices.DeleteFunc(slices.Clone(parts), func(p *part) bool { return p.cluster != name && (p.cluster != "" || !runsAll && !listed(p)) })
}

// addCluster puts parts in a cluster. If one of its pools was named, they are all affected.
func (l *load) addCluster(cluster *model.Cluster, members []*part) {
	l.input.Clusters = append(l.input.Clusters, cluster)
	named := slices.ContainsFunc(cluster.Pools, func(pool *model.Pool) bool {
		return l.namedOnDisk(pool.Span) || slices.ContainsFunc(pool.Taints, func(taint model.Taint) bool { return l.namedOnDisk(taint.Span) })
	})
	named = named || slices.ContainsFunc(l.renders, func(r *render) bool {
		return r.scope == model.Reported && r.unit != nil && slices.ContainsFunc(cluster.Pools, func(pool *model.Pool) bool {
			return slices.ContainsFunc(r.unit.Pools, func(own *model.Pool) bool { return own.Span.Position() == pool.Span.Position() })
		})
	})
	for _, member := range members {
		member.clusters = append(member.clusters, cluster)
		if named {
			member.scope = max(member.scope, model.Affected)
		}
	}
}

func (l *load) namedOnDisk(span model.Span) bool {
	return l.streams[span.File()] == nil && span.File() != "" && l.named(span.File())
}

func listedIn(paths ...string) func(*part) bool {
	return func(p *part) bool {
		return slices.ContainsFunc(paths, func(path string) bool {
			return slices.ContainsFunc(p.homes, func(home string) bool { return model.Under(path, home) })
		})
	}
}

// poolsOf returns each pool of the chosen parts once, in the order of their files. What a render makes of a
// declaration replaces the file's own reading of it, and a base's.
func poolsOf(parts []*part, chosen func(*part) bool) []*model.Pool {
	var found []*model.Pool
	seen, ranks := map[string]bool{}, map[model.Position]int{}
	for rank := 3; rank > 0; rank-- {
		for _, p := range parts {
			if p.unit == nil || len(p.unit.Pools) == 0 || p.rank() != rank || !chosen(p) {
				continue
			}
			for _, pool := range p.unit.Pools {
				position := pool.Span.Position()
				taints := make([]string, len(pool.Taints))
				for i := range pool.Taints {
					taints[i] = pool.Taints[i].String()
				}
				identity := fmt.Sprint(position, pool.Name, pool.Labels, taints)
				if !seen[identity] && ranks[position] <= rank {
					found, ranks[position] = append(found, pool), rank
				}
				seen[identity] = true
			}
		}
	}
	found = pools.Join(found)
	slices.SortStableFunc(found, func(a, b *model.Pool) int { return a.Span.Position().Compare(b.Span.Position()) })
	return found
}

func (p *part) rank() int {
	switch {
	case p.base:
		return 1
	case p.rendered:
		return 3
	}
	return 2
}

// firstProblem is the end of a message: what could not be read under a path, if anything.
func (l *load) firstProblem(parts []*part, paths ...string) string {
	for _, p := range parts {
		if p.unit != nil && len(p.unit.Problems) > 0 && listedIn(paths...)(p) {
			problem := p.unit.Problems[0]
			return fmt.Sprintf(" (%s:%d: %s)", l.show(problem.Span.File()), problem.Span.Line, problem.Message)
		}
	}
	return ""
}

// judgeCompleteness takes a cluster that was given whole at its word, unless its own pools say otherwise.
// What could not be read becomes an unknown pool, so that a snapshot keeps the doubt.
func (l *load) judgeCompleteness(cluster *model.Cluster, parts []*part, paths []string) {
	for _, p := range parts {
		if p.unit != nil && len(p.unit.Problems) > 0 && (p.topics == 0 || p.topics.Has(manifest.Cluster)) && !p.base && listedIn(paths...)(p) {
			span := p.unit.Problems[0].Span
			cluster.Pools = append(cluster.Pools, &model.Pool{Name: filepath.Base(span.File()), Format: "unread", Span: span, LabelsKnown: model.Open, Unknown: true})
			cluster.Doubt = "not all of it could be read" + l.firstProblem([]*part{p}, paths...)
			return
		}
	}
	made := map[string]bool{}
	for _, pool := range cluster.Pools {
		made[pool.Name] = made[pool.Name] || pool.Format == model.KarpenterFormat
	}
	for _, pool := range cluster.Pools {
		if file, line := pool.Declaration(l.Directory); pool.Unknown {
			cluster.Doubt = fmt.Sprintf("pool %s (%s:%d) is not fully known", pool.Name, file, line)
		} else if provisioner := missingProvisioner(pool, made); provisioner != "" {
			cluster.Doubt = fmt.Sprintf("node %s comes from %s, whose pools are not given", pool.Name, provisioner)
		}
		if cluster.Doubt != "" {
			return
		}
	}
	if !slices.ContainsFunc(cluster.Pools, func(pool *model.Pool) bool { return pool.Labels[wellknown.ComputeClass] == "" || !pool.Incidental }) {
		cluster.Doubt = "a ComputeClass runs only the pods that select it, and the other pools are not given"
		return
	}
	cluster.Complete = true
}

// missingProvisioner names what makes nodes like this one on demand, if its pools are not in the cluster.
func missingProvisioner(node *model.Pool, karpenterPools map[string]bool) string {
	if node.Format != model.NodeFormat {
		return ""
	}
	for _, label := range []string{wellknown.KarpenterPoolLabel, wellknown.KarpenterProvisionerLabel} {
		if name, found := node.Labels[label]; found && !karpenterPools[name] {
			return "Karpenter"
		}
	}
	if pool := node.Labels[wellknown.GKEPoolLabel]; strings.HasPrefix(pool, "nap-") || strings.HasPrefix(node.Name, "gk3-") {
		return "GKE auto-provisioning"
	}
	return ""
}
