package sources

import (
	"cmp"

	"github.com/kubetaint/kubetaint/loader/internal/plan"
)

// configured asks for the releases of .kubetaint.yaml.
func configured(in *input) (requests []plan.Request) {
	for _, chart := range in.Charts {
		for _, release := range in.Config.Releases {
			if release.Chart != chart.Path || chart.Library || chart == in.flags.chart {
				continue
			}
			r := in.newRelease(chart, release.Values...)
			r.Name = cmp.Or(r.Name, release.Name)
			r.Namespace = cmp.Or(r.Namespace, release.Namespace)
			r.Cluster = release.Cluster
			requests = append(requests, r.Request)
		}
	}
	return requests
}
