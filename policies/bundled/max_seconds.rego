# METADATA
# title: tolerationSeconds has an upper bound.
# description: >-
#   A pod that waits long on a failed node is not replaced meanwhile. The bound is params.max_seconds.limit, by default 3600.
package max_seconds

default limit := 3600

limit := to_number(data.kubetaint.params.max_seconds.limit)

deny contains {"msg": msg, "path": array.concat(entry.path, ["tolerationSeconds"])} if {
	some workload in data.kubetaint.workloads
	some entry in workload.tolerations
	entry.tolerationSeconds > limit
	msg := sprintf("tolerationSeconds %d is above the limit of %v", [entry.tolerationSeconds, limit])
}
