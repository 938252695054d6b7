package plan

import (
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/helm"
	"github.com/kubetaint/kubetaint/loader/internal/index"
)

// Target is what a request asks for: a Release, an Overlay, a Module or a Folder.
type Target interface {
	// identity holds all that tells the target from others, in a form that fmt prints the same way each time.
	identity() []any
}

// Release is a chart with one set of values.
type Release struct {
	Chart           *index.Chart
	Name, Namespace string
	// Values and Sets are the user's, from the weakest to the strongest.
	Values []Values
	Sets   []helm.Set
	// ReplacesDefaults leaves out the chart's values.yaml.
	ReplacesDefaults bool
	// Named means that the user asked for this very chart, so its being broken is an error.
	Named bool
	// Encrypted means that some of its values cannot be read, so the chart may lack what it requires.
	Encrypted bool
}

// Values is one layer of a release's values.
type Values struct {
	// File is set if the layer is a whole file. Root is nil if that cannot be read.
	File string
	Root *tree.Node
}

// Files returns the release's values files.
func (r *Release) Files() (files []string) {
	for _, values := range r.Values {
		if values.File != "" {
			files = append(files, values.File)
		}
	}
	return files
}

func (r *Release) identity() []any {
	identity := []any{"release", r.Chart.Path, r.Name, r.Namespace, r.ReplacesDefaults, r.Named}
	for _, values := range r.Values {
		if values.File != "" {
			identity = append(identity, values.File)
		} else {
			identity = append(identity, values.Root.Value())
		}
	}
	for _, set := range r.Sets {
		identity = append(identity, set.Flag, set.Text)
	}
	return identity
}

// Overlay is a build of a kustomization.
type Overlay struct {
	*index.Overlay
	// Virtual is the kustomization, if that is not the folder's file as it stands.
	Virtual *tree.Node
}

// Folder returns the folder that is built.
func (o *Overlay) Folder() string { return o.Top().Folder() }

func (o *Overlay) identity() []any { return []any{"overlay", o.Folder(), o.Virtual.Value()} }

// Module is a Terraform root module with one set of variables.
type Module struct {
	Folder string
	// Variables are files of values, from the weakest to the strongest.
	Variables []string
	// CallsUnlisted means that it calls a local module whose files are not in the index, and so may hold anything.
	CallsUnlisted bool
}

func (m *Module) identity() []any { return []any{"module", m.Folder, m.Variables} }

// Folder is a folder that is deployed as it stands. It needs no render of its own.
type Folder struct{ Path string }

func (f *Folder) identity() []any { return []any{"folder", f.Path} }
