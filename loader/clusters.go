package loader

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/config"
	"github.com/kubetaint/kubetaint/internal/model"
)

// assembleClusters builds the clusters from the pools that were read, and says which of them each part runs in.
func (l *load) assembleClusters() error {
	parts := l.parts()
	if len(l.given) == 0 {
		if pools := poolsOf(parts, func(p *part) bool { return !p.base }); len(pools) > 0 && len(l.Config.Clusters) == 0 {
			l.addCluster(&model.Cluster{Pools: pools}, parts)
		}
		return l.addConfiguredClusters(parts)
	}
	cluster := &model.Cluster{}
	for i, path := range l.given {
		if len(poolsOf(parts, listedIn(path))) == 0 {
			return fmt.Errorf("--cluster: %s declares no node pool%s", l.Cluster[i], l.firstProblem(parts, path))
		}
	}
	cluster.Pools = poolsOf(parts, listedIn(l.given...))
	l.judgeCompleteness(cluster, parts, l.given)
	l.addCluster(cluster, parts)
	return nil
}

func (l *load) addConfiguredClusters(parts []*part) error {
	for _, configured := range l.Config.Clusters {
		cluster := &model.Cluster{Name: configured.Name, Pools: poolsOf(parts, listedIn(configured.Pools...))}
		if len(cluster.Pools) == 0 {
			return configured.Span.Error(l.Directory,
				fmt.Sprintf("the pools of cluster %q declare no node pool%s", cluster.Name, l.firstProblem(parts, configured.Pools...)))
		}
		if configured.Complete {
			l.judgeCompleteness(cluster, parts, configured.Pools)
		}
		// A cluster that is given no workloads in any way runs them all.
		runsAll := configured.Workloads == nil && (len(l.Config.Clusters) == 1 ||
			!slices.ContainsFunc(l.Config.Releases, func(release config.Release) bool { return release.Cluster == cluster.Name }))
		listed := listedIn(configured.Workloads...)
		l.addCluster(cluster, slices.DeleteFunc(slices.Clone(parts), func(p *part) bool {
			return p.cluster != cluster.Name && (p.cluster != "" || !runsAll && !listed(p))
		}))
	}
	return nil
}

// addCluster puts parts in a cluster. If one of its pools was named, they are all affected.
func (l *load) addCluster(cluster *model.Cluster, members []*part) {
	l.input.Clusters = append(l.input.Clusters, cluster)
	named := slices.ContainsFunc(cluster.Pools, func(pool *model.Pool) bool {
		return l.namedOnDisk(pool.Span) || slices.ContainsFunc(pool.Taints, func(taint model.Taint) bool { return l.namedOnDisk(taint.Span) })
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

// poolsOf returns each pool of the chosen parts once. A base's pool gives way to what an overlay makes of it.
func poolsOf(parts []*part, chosen func(*part) bool) []*model.Pool {
	var pools []*model.Pool
	seen, deployed := map[string]bool{}, map[model.Position]bool{}
	for _, bases := range []bool{false, true} {
		for _, p := range parts {
			if p.unit == nil || len(p.unit.Pools) == 0 || p.base != bases || !chosen(p) {
				continue
			}
			for _, pool := range p.unit.Pools {
				identity := fmt.Sprint(pool.Span.Position(), pool.Name, pool.Labels)
				for _, taint := range pool.Taints {
					identity += " " + taint.String()
				}
				if !seen[identity] && (!bases || !deployed[pool.Span.Position()]) {
					pools = append(pools, pool)
				}
				seen[identity] = true
				deployed[pool.Span.Position()] = deployed[pool.Span.Position()] || !bases
			}
		}
	}
	return pools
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
func (l *load) judgeCompleteness(cluster *model.Cluster, parts []*part, paths []string) {
	for _, pool := range cluster.Pools {
		if pool.Unknown {
			cluster.Doubt = fmt.Sprintf("pool %s (%s:%d) is not fully known", pool.Name, l.show(pool.Span.File()), pool.Span.Line)
		} else if provisioner := missingProvisioner(pool, cluster); provisioner != "" {
			cluster.Doubt = fmt.Sprintf("node %s comes from %s, whose pools are not given", pool.Name, provisioner)
		}
		if cluster.Doubt != "" {
			return
		}
	}
	if problem := l.firstProblem(parts, paths...); problem != "" {
		cluster.Doubt = "not all of it could be read" + problem
		return
	}
	cluster.Complete = true
}

// missingProvisioner names what makes nodes like this one on demand, if its pools are not in the cluster.
func missingProvisioner(node *model.Pool, cluster *model.Cluster) string {
	if node.Format != model.NodeFormat {
		return ""
	}
	for _, label := range []string{"karpenter.sh/nodepool", "karpenter.sh/provisioner-name"} {
		name, found := node.Labels[label]
		if found && !slices.ContainsFunc(cluster.Pools, func(pool *model.Pool) bool { return pool.Format == "karpenter" && pool.Name == name }) {
			return "Karpenter"
		}
	}
	if pool := node.Labels["cloud.google.com/gke-nodepool"]; strings.HasPrefix(pool, "nap-") || strings.HasPrefix(node.Name, "gk3-") {
		return "GKE auto-provisioning"
	}
	return ""
}
