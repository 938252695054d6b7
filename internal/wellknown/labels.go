package wellknown

import (
	"slices"
	"strings"
)

// platformDomains hold the labels that a kubelet, a cloud or a common add-on gives a node.
var platformDomains = []string{
	"kubernetes.io", "k8s.io", "x-k8s.io", "k8s.aws", "amazonaws.com", "amazon.com", "eksctl.io", "karpenter.sh", "google.com", "gke.io",
	"azure.com", "digitalocean.com", "linode.com", "scaleway.com", "openshift.io", "k3s.io", "cattle.io", "talos.dev", "nvidia.com", "amd.com",
}

// PlatformLabel reports whether a node may have a label that its pool's declaration does not list.
func PlatformLabel(key string) bool {
	if key == ControlPlane || key == Master {
		return false
	}
	prefix, _, prefixed := strings.Cut(key, "/")
	return key == "agentpool" || prefixed && slices.ContainsFunc(platformDomains, func(domain string) bool {
		return prefix == domain || strings.HasSuffix(prefix, "."+domain)
	})
}

// CommonLabel reports whether a label is one that nodes of many pools share, and so singles out none.
func CommonLabel(key string) bool {
	name := key[strings.LastIndex(key, "/")+1:]
	return PlatformLabel(key) && slices.Contains([]string{"os", "arch", "zone", "region", "capacity-type", "capacityType", "worker"}, name)
}
