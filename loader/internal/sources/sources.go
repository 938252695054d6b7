// Package sources holds each thing that asks for renders, as a function from the index to requests.
package sources

import (
	"iter"
	"slices"

	"github.com/kubetaint/kubetaint/loader/internal/deploy"
	"github.com/kubetaint/kubetaint/loader/internal/index"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
	"github.com/kubetaint/kubetaint/loader/internal/plan"
)

// source returns the renders that one tool, or one convention, asks for. It changes nothing.
type source func(in *input) []plan.Request

// declared are the sources that follow what files and renders declare.
var declared = []source{fluxKustomizations, argoApplications, fluxReleases, installs}

// all is in the order in which the sources are asked. The last ones fill in what the others leave.
var all = slices.Concat([]source{overlays, modules}, declared, []source{flagged, configured, valueSets})

// Sources asks every source on behalf of one index.
type Sources struct {
	*index.Index
	flags      Flags
	repository *repository
	// asking remembers which files ask for a render.
	asking map[*index.File]bool
}

// New prepares the sources. An error means that the flags do not suit the paths.
func New(files *index.Index, flags Flags) (*Sources, error) {
	if err := flags.choose(files); err != nil {
		return nil, err
	}
	return &Sources{Index: files, flags: flags, asking: map[*index.File]bool{}}, nil
}

// input is what a source is given.
type input struct {
	*Sources
	// askers are the files and renders whose declarations are known so far.
	askers []*plan.Part
	// earlier holds the requests of the sources that were asked before.
	earlier []plan.Request
}

// Requests returns all that is asked for, given the declarations of the askers.
func (s *Sources) Requests(askers []*plan.Part) []plan.Request { return s.ask(all, askers) }

func (s *Sources) ask(sources []source, askers []*plan.Part) []plan.Request {
	in := &input{Sources: s, askers: askers}
	for _, source := range sources {
		in.earlier = append(in.earlier, source(in)...)
	}
	return in.earlier
}

// MayAsk reports whether a render may declare something that asks for further renders.
func (s *Sources) MayAsk(part *plan.Part) bool {
	return part.Release() == nil && slices.ContainsFunc(part.Inputs, func(path string) bool {
		f := s.File(path)
		if f != nil && f.Format == index.Terraform {
			return f.Topics.Has(manifest.Deployers) && len(s.Charts) > 0
		}
		return f != nil && len(f.Declarations) > 0 && s.asks(f)
	})
}

func (s *Sources) asks(f *index.File) bool {
	asks, known := s.asking[f]
	if !known {
		asker := &plan.Part{Result: &manifest.Result{Declarations: f.Declarations}}
		asks = slices.ContainsFunc(s.ask(declared, []*plan.Part{asker}), func(request plan.Request) bool {
			_, isFolder := request.Target.(*plan.Folder)
			return !isFolder
		})
		s.asking[f] = asks
	}
	return asks
}

// declaration is an object of a deployment tool, and the part that holds it.
type declaration struct {
	deploy.Declaration
	asker *plan.Part
}

// declarations yields those of some kinds.
func (in *input) declarations(kinds ...deploy.Kind) iter.Seq[declaration] {
	return func(yield func(declaration) bool) {
		for _, asker := range in.askers {
			for _, d := range asker.Result.Declarations {
				if slices.ContainsFunc(kinds, d.Is) && !yield(declaration{d, asker}) {
					return
				}
			}
		}
	}
}

// claim makes a request the declaration's own.
func (in *input) claim(d declaration, folder string, request plan.Request) plan.Request {
	request.Asker, request.Origin = d.asker.Key, d.Span
	request.Via = in.Show(folder) + " with " + d.String()
	return request
}
