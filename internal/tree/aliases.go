package tree

import "fmt"

const (
	// bytesPerNode weighs a long string, which may be parsed again wherever an alias takes it.
	bytesPerNode = 32
	// aliasedNodesPerByte bounds a text within a file by its own length, since a file may hold any number of them.
	aliasedNodesPerByte = 20
)

// aliasCount is what the aliases of a text's documents have expanded to.
type aliasCount struct {
	total int
	// byDocument is keyed by offset, so that a document which is parsed twice counts once.
	byDocument map[int]int
}

// allowance is how many nodes a document's aliases may still expand to, out of a limit.
type allowance struct{ left, limit int }

func (a allowance) exceeded() string {
	if a.left < a.limit {
		return fmt.Sprintf("with those before it in the file, its aliases expand past the limit of %d nodes", a.limit)
	}
	return fmt.Sprintf("its aliases expand past the limit of %d nodes", a.limit)
}

func (d Document) aliasAllowance() allowance {
	limit, spent := MaxAliasedNodes, d.Text.aliases
	if d.Text.derived {
		limit = min(limit, aliasedNodesPerByte*len(d.Text.Content))
	}
	return allowance{left: limit - spent.total + spent.byDocument[d.Start], limit: limit}
}

func (d Document) spendAliases(nodes int) {
	if nodes == 0 {
		return
	}
	spent := &d.Text.aliases
	if spent.byDocument == nil {
		spent.byDocument = map[int]int{}
	}
	spent.total += nodes - spent.byDocument[d.Start]
	spent.byDocument[d.Start] = nodes
}
