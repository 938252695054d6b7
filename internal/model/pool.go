package model

// LabelsKnown says how much a pool's declaration tells of its labels.
type LabelsKnown string

// The degrees of LabelsKnown.
const (
	// Closed labels are all there are.
	Closed LabelsKnown = "closed"
	// Declared labels are the user's; the platform adds its own.
	Declared LabelsKnown = "declared"
	// Open labels are a fragment, so absence proves nothing.
	Open LabelsKnown = "open"
)

// NodeFormat is the format of a pool that is one Node.
const NodeFormat = "node"

// Pool is a set of nodes that share their taints and labels.
type Pool struct {
	Name, Format string
	Span         Span
	// Taints holds those that are well formed and known.
	Taints      []Taint
	Labels      map[string]string
	LabelsKnown LabelsKnown
	// Unknown means that the pool may have other taints, or may stand for any number of pools.
	Unknown bool
	// Cordoned is a Node's spec.unschedulable.
	Cordoned bool
}

// Add gives the pool the taints of a list.
func (p *Pool) Add(list TaintList) {
	p.Unknown = p.Unknown || list.Open || len(list.Defects) > 0
	for _, taint := range list.Entries {
		switch {
		case taint.Removal:
		case taint.Known():
			p.Taints = append(p.Taints, taint)
		default:
			p.Unknown = true
		}
	}
}

// Cluster is the pools that a workload may run on.
type Cluster struct {
	// Name is empty unless the configuration names the cluster.
	Name  string
	Pools []*Pool
	// Complete means that there are no other pools, so absence is evidence.
	Complete bool
	// Doubt says why a cluster that was given as complete is not.
	Doubt string
}

// String names the pool in a sentence.
func (p *Pool) String() string {
	if p.Format == NodeFormat {
		return "node " + p.Name
	}
	return "pool " + p.Name
}
