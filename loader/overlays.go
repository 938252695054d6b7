package loader

import (
	"path/filepath"
	"slices"

	helmchart "github.com/kubetaint/kubetaint/loader/internal/helm/chart"

	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/helm"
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
			l.planOverlay(top, nil).base = used[top] || top.IsComponent()
		}
	}
	return nil
}

// planOverlay plans one build. virtual is the kustomization, if that is not the file as it stands.
func (l *load) planOverlay(top *kustomize.File, virtual *tree.Node) *render {
	closure := l.graph.Closure(top)
	r := &render{anchor: top.Anchor(), closure: &closure}
	r.homes = []string{top.Folder(), top.Path}
	r.job.Overlay = &kustomize.Job{FS: l.fsys, Reader: l.reader, Folder: top.Folder(), Virtual: virtual, Named: l.targets[top.Folder()] && virtual == nil}
	r.job.Overlay.Release, r.job.Overlay.Dependencies = helm.Job{KubeVersion: l.Config.KubeVersion, APIVersions: l.APIVersions}, map[string][]helmchart.LocalDependency{}
	r.job.Overlay.Reader.Via = l.show(top.Folder())
	use := func(path string, consumes bool) {
		r.inputs = append(r.inputs, path)
		if f := l.byPath[path]; f != nil && consumes && !slices.Contains(l.poolPaths, path) {
			f.consumed = true
		}
	}
	for _, nested := range closure.Files {
		if l.fsys.Exists(nested.Path) {
			use(nested.Path, true)
		}
	}
	for _, reference := range closure.References {
		if c := l.chartAt(reference.Path); c != nil && reference.Role == kustomize.Chart {
			c.deployed, r.job.Overlay.Dependencies[c.Path], r.inputs = true, c.loans, append(r.inputs, l.chartInputs(c.Path, c.loans)...)
		} else if reference.Path != "" && reference.Role != kustomize.Chart && reference.Role != kustomize.Nested && reference.Role != kustomize.Data {
			use(reference.Path, reference.Role != kustomize.Setting)
		}
	}
	l.reportIfNamed(r)
	l.renders = append(l.renders, r)
	return r
}
