package estimate

import (
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
)

// tolerant are the components of widely used charts that tolerate every taint by default.
var tolerant = []struct {
	chart, component string
	// always means that a list of the user's does not replace the default.
	always bool
}{
	{chart: "aws-ebs-csi-driver", component: "node", always: true},
	{chart: "aws-efs-csi-driver", component: "node"},
	{chart: "aws-node-termination-handler"},
	{chart: "aws-vpc-cni"},
	{chart: "cilium"},
	{chart: "cilium", component: "envoy"},
	{chart: "prometheus-node-exporter"},
	{chart: "prometheus-windows-exporter"},
	{chart: "secrets-store-csi-driver", component: "linux"},
}

// toleratesAll reports whether a component is of one of those, as the release's own chart or as a subchart of it.
func (r Release) toleratesAll(pod *model.Pod) bool {
	path := pod.Path[min(len(r.Prefix), len(pod.Path)):]
	for _, row := range tolerant {
		isOwn := r.Chart == row.chart && tree.Dotted(path) == row.component
		index := slices.Index(path, row.chart)
		isOfSubchart := index >= 0 && tree.Dotted(path[index+1:]) == row.component
		if (isOwn || isOfSubchart) && (row.always || !pod.Estimate.SetsList) {
			return true
		}
	}
	return false
}
