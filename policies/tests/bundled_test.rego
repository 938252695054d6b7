package bundled_test

own := {"key": "", "operator": "Exists", "value": "", "effect": "", "path": ["spec", "tolerations", 0], "matches": []}

batch := {"pool": "batch", "key": "team", "value": "red", "effect": "NoSchedule"}

workload(entry, more) := [object.union(
	{"namespace": "shop", "daemonSet": false, "resources": [], "pools": [], "tolerations": [object.union(own, entry)]},
	more,
)]

control_plane(workloads, params) := n if {
	n := count(data.control_plane.deny) with input.kind as "Pod" with data.kubetaint as {"workloads": workloads, "params": {"control_plane": params}}
}

test_control_plane if {
	entry := {"key": "node-role.kubernetes.io/control-plane"}
	control_plane(workload(entry, {}), {}) == 1
	control_plane(workload({}, {}), {}) == 1
	control_plane(workload({"effect": "NoExecute"}, {}), {}) == 0
	control_plane(workload(entry, {"namespace": "kube-system"}), {}) == 0
	control_plane(workload(entry, {"namespace": "${NAMESPACE}"}), {}) == 0
	control_plane(workload(entry, {}), {"namespaces": ["shop"]}) == 0
}

pool_owners(owners) := n if {
	workloads := workload({"matches": [batch]}, {})
	n := count(data.pool_owners.deny) with input.kind as "Pod" with data.kubetaint as {"workloads": workloads, "params": {"pool_owners": owners}}
}

test_pool_owners if {
	pool_owners({"batch": ["data"]}) == 1
	pool_owners({"team=red": ["data"]}) == 1
	pool_owners({"batch": ["data", "shop"]}) == 0
	pool_owners({"other": ["data"]}) == 0
}

gpu_request(more) := n if {
	workloads := workload({"key": "nvidia.com/gpu"}, more)
	n := count(data.gpu_request.warn) with input.kind as "Pod" with data.kubetaint as {"workloads": workloads}
}

test_gpu_request if {
	gpu_request({}) == 1
	gpu_request({"resources": ["example.com/dongle"]}) == 1
	gpu_request({"resources": ["nvidia.com/mig-1g.5gb"]}) == 0
	gpu_request({"daemonSet": true}) == 0
}

select_pool(key, pool) := n if {
	workloads := workload({"key": key, "matches": [batch]}, {"pools": [object.union({"name": "batch", "fit": "yes", "selected": false}, pool)]})
	n := count(data.select_pool.warn) with input.kind as "Pod" with data.kubetaint as {"workloads": workloads}
}

test_select_pool if {
	select_pool("team", {}) == 1
	select_pool("team", {"selected": true}) == 0
	select_pool("team", {"fit": "unknown"}) == 0
	select_pool("CriticalAddonsOnly", {}) == 0
	select_pool("", {}) == 0
}

max_seconds(entry, params) := n if {
	workloads := workload(entry, {})
	n := count(data.max_seconds.deny) with data.kubetaint as {"workloads": workloads, "params": {"max_seconds": params}}
}

test_max_seconds if {
	max_seconds({"tolerationSeconds": 3601}, {}) == 1
	max_seconds({"tolerationSeconds": 3600}, {}) == 0
	max_seconds({"tolerationSeconds": 61}, {"limit": 60}) == 1
	max_seconds({"tolerationSeconds": 61}, {"limit": "60"}) == 1
	max_seconds({}, {"limit": 60}) == 0
}
