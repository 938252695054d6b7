package kustomize

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	helmchart "github.com/kubetaint/kubetaint/loader/internal/helm/chart"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/vfs"
)

// addChart adds the references of an item of helmCharts. Kustomize keeps a chart that it has pulled under its version.
func (f *File) addChart(fsys vfs.FS, item *tree.Node) {
	name := item.Get("name")
	if !name.Is(tree.String) {
		return
	}
	home := filepath.Join(f.Folder(), cmp.Or(f.Root.Scalar("helmGlobals", "chartHome"), "charts"))
	if item.Has("repo") && item.Has("version") {
		home = filepath.Join(home, name.Text+"-"+item.Scalar("version"))
	}
	if resolved, err := fsys.Resolve(filepath.Join(home, name.Text, "Chart.yaml")); err == nil {
		f.References = append(f.References, Reference{Role: Chart, Path: filepath.Dir(resolved), Text: name, item: item})
		for _, values := range append([]*tree.Node{item.Get("valuesFile")}, item.Get("additionalValuesFiles").Elements()...) {
			if values.Is(tree.String) {
				f.References = append(f.References, f.resolve(fsys, Reference{Role: Values, Text: values, item: item}))
			}
		}
		return
	}
	f.References = append(f.References, Reference{Role: Chart, Text: name, item: item, Problem: &model.Problem{
		Span: name.Span, Message: fmt.Sprintf("the chart %q is remote and is not fetched", name.Text),
		Hint:   "to check it, pipe kustomize build --enable-helm to kubetaint -",
		Unseen: &model.ObjectRef{Kind: "chart", Name: name.Text},
	}})
}

// renderChart makes a source of a local chart's output, since Kustomize itself would run the helm program.
func (o *overlay) renderChart(chart Reference) {
	job := o.Release
	job.FS, job.Reader, job.Chart, job.Dependencies = o.FS, o.Reader, chart.Path, o.Dependencies[chart.Path]
	job.ReleaseName, job.Namespace = chart.item.Scalar("releaseName"), chart.item.Scalar("namespace")
	job.Reader.Exhaustive = true // a patch may name any of its objects
	for _, reference := range o.References {
		if reference.Role != Values || reference.item != chart.item || reference.Path == "" {
			continue
		}
		text, err := o.FS.Text(reference.Path)
		var values *tree.Node
		if err == nil {
			values, err = helmchart.ParseValues(text)
		}
		if err != nil {
			o.result.Problems = append(o.result.Problems, vfs.Unreadable(reference.Text.Span, fmt.Sprintf("%q", reference.Text.Text), err))
			o.result.Unfinished = true
			continue
		}
		job.Values = append(job.Values, values)
	}
	if inline := chart.item.Get("valuesInline"); inline.Is(tree.Map) {
		position := min(len(job.Values), 1)
		if !chart.item.Has("valuesFile") || chart.item.Scalar("valuesMerge") == "merge" {
			position = 0
		}
		job.Values = slices.Insert(job.Values, position, inline)
	}
	documents, result := o.renderer.Render(job)
	result.Missed = nil // a patch may give those pods their tolerations
	o.result.Merge(result)
	if len(documents) == 0 {
		return
	}
	chart.Role, chart.Path = Resource, filepath.Join(chart.Path, fmt.Sprintf("kubetaint-%d.yaml", len(o.sources)))
	text := tree.PlacedText(string(joinDocuments(documents, encode)), chart.Text.Span)
	o.sources = append(o.sources, &input{Reference: chart, text: text, rendered: documents})
}

func joinDocuments(documents []*tree.Node, write func(*tree.Node) []byte) []byte {
	parts := [][]byte{{}}
	for _, document := range documents {
		parts = append(parts, write(document))
	}
	return bytes.Join(parts, []byte("\n---\n"))
}
