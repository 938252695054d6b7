package helm

import (
	"path/filepath"

	"github.com/kubetaint/kubetaint/loader/internal/source"
)

// Description is what the index needs to know of a chart.
type Description struct {
	Name, Version string
	Library       bool
	// Needs names the chart's dependencies.
	Needs []string
}

// Describe reads a folder's Chart.yaml. What is wrong with that is left for the render to report.
func Describe(area source.Area, chart string) Description {
	var description Description
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		text, err := area.Text(filepath.Join(chart, name))
		if err != nil {
			continue
		}
		root, _ := text.Parse()
		if name == "Chart.yaml" {
			description = Description{Name: root.Scalar("name"), Version: root.Scalar("version"), Library: root.Scalar("type") == "library"}
		}
		for _, dependency := range root.Get("dependencies").Elements() {
			description.Needs = append(description.Needs, dependency.Scalar("name"))
		}
	}
	return description
}
