package tree

import "strings"

// Dotted writes a path as Kubernetes and --set do: spec.containers[0].name.
func Dotted(path []string) string {
	var text strings.Builder
	for i, step := range path {
		switch {
		case step != "" && strings.Trim(step, "0123456789") == "":
			text.WriteString("[" + step + "]")
		case i > 0:
			text.WriteString("." + step)
		default:
			text.WriteString(step)
		}
	}
	return text.String()
}
