package loader

import (
	"path/filepath"
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/loader/internal/kustomize"
)

// indexOverlays plans a build of each kustomization, and notes which files it stands for. It builds none.
func (l *load) indexOverlays() error {
	var tops []*kustomize.File
	for _, f := range l.files {
		if isKustomization(f.path) && !f.consumed {
			if top := l.graph.Folder(filepath.Dir(f.path)); top != nil && top.Path == f.path && !top.IsFlux() {
				tops = append(tops, top)
			}
		}
	}
	used := map[*kustomize.File]bool{}
	for _, top := range tops {
		for _, nested := range l.graph.Closure(top).Files[1:] {
			used[nested] = true
		}
	}
	for _, top := range tops {
		if !top.IsComponent() || !used[top] {
			l.planOverlay(top).base = used[top] || top.IsComponent()
		}
	}
	return nil
}

func (l *load) planOverlay(top *kustomize.File) *render {
	closure := l.graph.Closure(top)
	r := &render{anchor: top.Anchor(), closure: &closure}
	r.homes = []string{top.Folder(), top.Path}
	r.job.Overlay = &kustomize.Job{Area: l.area, Reader: l.reader, Folder: top.Folder(), Named: l.targets[top.Folder()]}
	r.job.Overlay.Reader.Via = l.show(top.Folder())
	use := func(path string, consumes bool) {
		r.inputs = append(r.inputs, path)
		if f := l.byPath[path]; f != nil && consumes && !slices.Contains(l.poolPaths, path) {
			f.consumed = true
		}
	}
	for _, nested := range closure.Files {
		use(nested.Path, true)
	}
	for _, reference := range closure.References {
		if reference.Path != "" && reference.Role != kustomize.Nested && reference.Role != kustomize.Data {
			use(reference.Path, reference.Role != kustomize.Setting)
		}
	}
	if slices.ContainsFunc(r.inputs, l.named) {
		r.scope = model.Reported
	}
	l.renders = append(l.renders, r)
	return r
}
