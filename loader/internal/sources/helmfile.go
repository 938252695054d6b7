package sources

import (
	"slices"

	"github.com/kubetaint/kubetaint/loader/internal/manifest"
	"github.com/kubetaint/kubetaint/loader/internal/plan"
)

// helmfiles asks for an evaluation of each Helmfile state that no other includes. Only an evaluation tells what a
// state reads and includes, so the first round asks for them all.
func helmfiles(in *input) (requests []plan.Request) {
	evaluated := map[string]manifest.Evaluated{}
	for _, asker := range in.askers {
		if state, isState := asker.Target.(*plan.State); isState {
			evaluated[state.File] = asker.Result.Evaluated
		}
	}
	included := map[string]bool{}
	for parent, found := range evaluated {
		for _, path := range found.Included {
			// States that include each other both stay, so that the fault is reported.
			included[path] = included[path] || !slices.Contains(evaluated[path].Included, parent)
		}
	}
	for _, f := range in.Files {
		if !f.Helmfile || included[f.Path] {
			continue
		}
		found := evaluated[f.Path]
		requests = append(requests, plan.Request{
			Target:   &plan.State{File: f.Path},
			Homes:    append([]string{f.Path}, found.Included...),
			Inputs:   append([]string{f.Path}, found.Inputs...),
			Consumes: found.Consumes,
		})
	}
	return requests
}
