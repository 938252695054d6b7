// Package home says where the project's own pages are.
package home

import "strings"

// repository is the address of the repository. A fork has the linker set its own.
var repository = "https://github.com/kubetaint/kubetaint"

// Rule returns the address of the page that explains a built-in rule or a bundled policy.
func Rule(name string) string {
	return repository + "/blob/HEAD/docs/rules.md#" + strings.ReplaceAll(name, "/", "")
}
