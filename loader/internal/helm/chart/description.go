// Package chart reads charts from the user's files: what they declare, what they hold and what they depend on.
package chart

import (
	"path/filepath"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/vfs"
)

// Description is what the index needs to know of a chart.
type Description struct {
	Path, Name, Version string
	Library             bool
	Needs               []Need
}

// Need is a dependency as a chart declares it.
type Need struct{ Name, Version, Repository string }

// Describe reads a folder's Chart.yaml. What is wrong with that is left for the render to report.
func Describe(fsys vfs.FS, path string) Description {
	description := Description{Path: path}
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		text, err := fsys.Text(filepath.Join(path, name))
		if err != nil {
			continue
		}
		root, _ := text.Parse()
		if name == "Chart.yaml" {
			description.Name = root.Scalar("name")
			description.Version = root.Scalar("version")
			description.Library = root.Scalar("type") == "library"
		}
		for _, item := range root.Get("dependencies").Elements() {
			need := Need{Name: item.Scalar("name"), Version: item.Scalar("version"), Repository: item.Scalar("repository")}
			description.Needs = append(description.Needs, need)
		}
	}
	return description
}

// Anchor is where a finding about a whole chart points.
func Anchor(fsys vfs.FS, path string) model.Span {
	if fsys.IsFolder(path) {
		return model.FileStart(filepath.Join(path, "Chart.yaml"))
	}
	return model.FileStart(path).Near("")
}

// ParseValues reads a values file. An empty one gives an empty map.
func ParseValues(text *tree.Text) (*tree.Node, error) {
	root, err := text.Parse()
	switch {
	case err != nil:
		return nil, err
	case root.Is(tree.Null):
		return &tree.Node{Kind: tree.Map, Span: text.Span(0, 0)}, nil
	case !root.Is(tree.Map):
		return nil, &tree.Error{Span: root.Span, Message: "values must be a map, but this is " + root.Kind.String()}
	}
	return root, nil
}
