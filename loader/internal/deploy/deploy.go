// Package deploy holds what files and renders say is to be deployed, on its way to the sources that follow it.
package deploy

import (
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
)

// Declaration is an object of a deployment tool, kept whole.
type Declaration struct {
	model.ObjectRef
	Group string
	// Span covers the kind line.
	Span model.Span
	Root *tree.Node
}

// Kind is a sort of declaration.
type Kind struct{ Group, Name string }

// The kinds that are kept.
var (
	FluxGitRepository  = Kind{"source.toolkit.fluxcd.io", "GitRepository"}
	FluxHelmRelease    = Kind{"helm.toolkit.fluxcd.io", "HelmRelease"}
	FluxKustomization  = Kind{"kustomize.toolkit.fluxcd.io", "Kustomization"}
	ArgoApplication    = Kind{"argoproj.io", "Application"}
	ArgoApplicationSet = Kind{"argoproj.io", "ApplicationSet"}
)

var kinds = []Kind{FluxGitRepository, FluxHelmRelease, FluxKustomization, ArgoApplication, ArgoApplicationSet}

// Is reports whether the declaration is of a kind.
func (d Declaration) Is(kind Kind) bool { return d.Group == kind.Group && d.Kind == kind.Name }

// Read returns an object as a declaration, if it is one.
func Read(object *model.Object, root *tree.Node) []Declaration {
	if !slices.Contains(kinds, Kind{object.Group(), object.Kind}) {
		return nil
	}
	return []Declaration{{ObjectRef: object.ObjectRef, Group: object.Group(), Span: object.Span, Root: root}}
}

// Install is a release of a chart that code asks for, as Terraform's helm_release does.
type Install struct {
	Object model.ObjectRef
	Span   model.Span
	// Folder is the chart's absolute path.
	Folder          string
	Name, Namespace string
	Values          *tree.Node
	// Partial means that something which cannot be read has a say too.
	Partial bool
}
