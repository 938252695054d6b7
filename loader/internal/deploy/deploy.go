// Package deploy reads the objects by which Flux and Argo CD render a chart or a folder of a repository.
package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
)

// Deployer is one request to render something. Its paths are from the top of the repository.
type Deployer struct {
	Object model.ObjectRef
	Span   model.Span
	Path   string
	// Folder is an absolute path, in place of Path.
	Folder string

	// Repository is the address of the repository, and Source the name of the Flux object that has it.
	// A deployer with no path is that object.
	Repository, Source string
	// ValueFiles, Values and Parameters are for a chart, from the weakest to the strongest.
	ValueFiles []File
	Values     *tree.Node
	Parameters []Parameter
	// ReplacesDefaults means that the value files stand in place of the chart's values.yaml.
	ReplacesDefaults       bool
	ReleaseName, Namespace string

	// Additions holds lists to append to the folder's kustomization.
	Additions []tree.Pair
	// Recursive means that a folder without a kustomization is read with its subfolders.
	Recursive bool
	// Unfinished means that something which cannot be read here also has a say.
	Unfinished bool
}

// File is a values file, and the place that names it.
type File struct {
	Path     string
	Span     model.Span
	Optional bool
}

// Parameter is a value given as by --set.
type Parameter struct {
	Name, Value string
	String      bool
	Span        model.Span
}

// Read returns what an object asks to have rendered from a git repository.
func Read(object *model.Object, root *tree.Node) []Deployer {
	d, spec := Deployer{Object: object.ObjectRef, Span: object.Span}, root.Get("spec")
	switch object.Group() + "/" + object.Kind {
	case "source.toolkit.fluxcd.io/GitRepository":
		d.Source, d.Repository = object.Name, spec.Scalar("url")
		return []Deployer{d}
	case "helm.toolkit.fluxcd.io/HelmRelease":
		return fluxRelease(d, spec)
	case "kustomize.toolkit.fluxcd.io/Kustomization":
		d.Path, d.Recursive, d.Namespace = cmp.Or(spec.Scalar("path"), "."), true, spec.Scalar("targetNamespace")
		d.Additions, d.Source = additions(spec), spec.Scalar("sourceRef", "name")
		return []Deployer{d}
	case "argoproj.io/Application":
		return argoSources(d, spec)
	case "argoproj.io/ApplicationSet":
		d.Unfinished = spec.Has("templatePatch")
		return argoSources(d, spec.Get("template", "spec"))
	}
	return nil
}

func fluxRelease(d Deployer, spec *tree.Node) []Deployer {
	chart := spec.Get("chart", "spec")
	if chart.Scalar("sourceRef", "kind") != "GitRepository" {
		return nil
	}
	d.Path, d.ReleaseName = chart.Scalar("chart"), cmp.Or(spec.Scalar("releaseName"), d.Object.Name)
	d.Namespace, d.Source = cmp.Or(spec.Scalar("targetNamespace"), d.Object.Namespace), chart.Scalar("sourceRef", "name")
	d.Unfinished = !spec.Get("valuesFrom").Empty() || !spec.Get("postRenderers").Empty()
	d.setValues(spec.Get("values"))
	for _, name := range chart.Get("valuesFiles").Elements() {
		d.ReplacesDefaults = true
		d.addFile(name.Text, name, chart.Get("ignoreMissingValuesFiles").True())
	}
	return []Deployer{d}
}

func argoSources(shared Deployer, spec *tree.Node) []Deployer {
	sources := spec.Get("sources").Elements()
	if len(sources) == 0 {
		sources = []*tree.Node{spec.Get("source")}
	}
	var deployers []Deployer
	for _, source := range sources {
		d := shared
		if d.Path = source.Scalar("path"); d.Path == "" || source.Has("chart") {
			continue
		}
		d.Namespace, d.Recursive = spec.Scalar("destination", "namespace"), source.Get("directory", "recurse").True()
		d.Additions, d.Unfinished = additions(source.Get("kustomize")), d.Unfinished || source.Has("plugin")
		d.Repository = source.Scalar("repoURL")
		d.readArgoHelm(source.Get("helm"))
		deployers = append(deployers, d)
	}
	return deployers
}

func (d *Deployer) readArgoHelm(helm *tree.Node) {
	d.ReleaseName = cmp.Or(helm.Scalar("releaseName"), d.Object.Name)
	d.Unfinished = d.Unfinished || helm.Has("fileParameters") || helm.Get("valueFiles").Undecided()
	for _, name := range helm.Get("valueFiles").Elements() {
		file := path.Join(d.Path, name.Text)
		if reference, rest, _ := strings.Cut(name.Text, "/"); reference == "" || reference[0] == '$' && !strings.ContainsAny(reference, "{(") {
			file = rest
		}
		d.addFile(file, name, helm.Get("ignoreMissingValueFiles").True())
	}
	if values := helm.Get("values"); helm.Has("valuesObject") || !values.Is(tree.String) {
		d.setValues(helm.Get("valuesObject"))
	} else if root, err := values.Embedded().Parse(); err == nil {
		d.setValues(root)
	} else {
		d.Unfinished = true
	}
	for _, item := range helm.Get("parameters").Elements() {
		d.Parameters = append(d.Parameters, Parameter{item.Scalar("name"), item.Scalar("value"), item.Get("forceString").True(), item.Span})
	}
}

func (d *Deployer) setValues(values *tree.Node) {
	if values.Is(tree.Map) {
		d.Values = values
	}
	d.Unfinished = d.Unfinished || values.Undecided()
}

func (d *Deployer) addFile(file string, name *tree.Node, optional bool) {
	if tree.HasPlaceholder(file) || strings.Contains(name.Text, "://") || strings.Contains(file, "*") {
		d.Unfinished = true
	} else {
		d.ValueFiles = append(d.ValueFiles, File{file, name.Span, optional})
	}
}

func additions(holder *tree.Node) []tree.Pair {
	return slices.DeleteFunc(slices.Clone(holder.Fields()), func(pair tree.Pair) bool {
		return len(pair.Value.Items) == 0 || !slices.Contains([]string{"patches", "patchesStrategicMerge", "patchesJson6902", "components"}, pair.Key.Text)
	})
}
