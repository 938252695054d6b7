package git

// Revision is a commit of a work tree's repository. It is a plain value, so that it can be sent to a worker.
type Revision struct {
	// Top is the resolved top level of the work tree.
	Top string
	// Commit is the commit's whole hash.
	Commit string
}
