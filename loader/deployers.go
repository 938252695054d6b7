package loader

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/git"
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/vfs"
	"github.com/kubetaint/kubetaint/loader/internal/deploy"
	"github.com/kubetaint/kubetaint/loader/internal/helm"
	"github.com/kubetaint/kubetaint/loader/internal/kustomize"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
)

// request is a deployer that points into the repository, and the file or overlay that holds it.
type request struct {
	deploy.Deployer
	// top is the folder that its paths start from, and folder is what it renders.
	top, folder string
	asker       *part
	inputs      []string
}

// indexDeployers plans what Flux and Argo CD render from this repository. An overlay that holds such a request is
// built first, since its patches may change that, and what is planned may hold requests in turn.
func (l *load) indexDeployers() error {
	const deepest = 4
	var requests []request
	for _, f := range l.files {
		if !f.consumed {
			requests = append(requests, l.requestsOf(&f.part, []string{f.path})...)
		}
	}
	for depth, asked := 0, 0; depth < deepest; depth++ {
		for _, request := range requests[asked:] {
			l.planPatchedFolder(request)
		}
		asked = len(requests)
		askers := slices.DeleteFunc(slices.Clone(l.renders), func(r *render) bool { return r.rendered || !l.mayAsk(r) })
		if err := l.renderWhere(func(r *render) bool { return slices.Contains(askers, r) }); err != nil {
			return err
		}
		for _, r := range askers {
			requests = append(requests, l.requestsOf(&r.part, r.inputs)...)
		}
	}
	for _, request := range requests {
		l.planDeployedRelease(request)
	}
	l.settleBases(requests)
	return nil
}

func (l *load) mayAsk(r *render) bool {
	return slices.ContainsFunc(r.inputs, func(path string) bool {
		f := l.byPath[path]
		return f != nil && (f.format == terraformFormat && f.topics.Has(manifest.Deployers) && len(l.charts) > 0 ||
			slices.ContainsFunc(l.requestsOf(&f.part, nil), func(q request) bool { return len(q.Additions) > 0 || l.chartAt(q.folder) != nil }))
	})
}

// requestsOf resolves a part's deployers. Outside git, the repository's top is taken to be where the path is found.
func (l *load) requestsOf(asker *part, inputs []string) (requests []request) {
	for _, d := range asker.deployers {
		if d.Path+d.Folder == "" || l.isElsewhere(d) {
			continue
		}
		tops := []string{git.Top(d.Span.File()), l.Root}
		for folder := filepath.Dir(d.Span.File()); tops[0] == "" && filepath.Dir(folder) != folder; folder = filepath.Dir(folder) {
			tops = append(tops, folder)
		}
		for _, top := range tops {
			if folder, err := l.fsys.Resolve(cmp.Or(d.Folder, filepath.Join(top, d.Path))); err == nil && top != "" && l.fsys.IsFolder(folder) {
				requests = append(requests, request{d, top, folder, asker, inputs})
				break
			}
		}
	}
	return requests
}

// once gives equal requests, as from a base and its overlays, one render.
func (l *load) once(q request, plan func() *render) {
	identity := fmt.Sprint(q.Span.Position(), q.folder, q.Values.Value(), q.Namespace, q.Unfinished, (&tree.Node{Kind: tree.Map, Pairs: q.Additions}).Value())
	for _, file := range q.ValueFiles {
		identity += file.Path
	}
	for _, parameter := range q.Parameters {
		identity += parameter.Name + parameter.Value
	}
	r := l.deployed[identity]
	if r == nil {
		r = plan()
		l.deployed[identity], r.unfinished = r, r.unfinished || q.Unfinished
	}
	r.askers, r.homes, r.inputs = append(r.askers, q.asker), append(r.homes, q.asker.homes...), append(r.inputs, q.inputs...)
	l.reportIfNamed(r)
}

func (q request) via(l *load) string { return l.show(q.folder) + " with " + q.Object.String() }

func (l *load) planPatchedFolder(q request) {
	if len(q.Additions) == 0 || l.chartAt(q.folder) != nil {
		return
	}
	virtual := l.kustomizationFor(q)
	if virtual == nil {
		return
	}
	l.once(q, func() *render {
		for _, addition := range q.Additions {
			virtual.Set(addition.Key.Text, &tree.Node{Kind: tree.List, Items: slices.Concat(virtual.Get(addition.Key.Text).Elements(), addition.Value.Items)})
		}
		if q.Namespace != "" && q.Recursive && !tree.HasPlaceholder(q.Namespace) {
			virtual.Set("namespace", tree.NewString(q.Namespace, q.Span))
		}
		r := l.planOverlay(l.graph.Top(q.folder, virtual), virtual)
		r.job.Overlay.Reader.Via = q.via(l)
		return r
	})
}

// kustomizationFor returns a copy of a folder's kustomization, or the one that Flux would write for it.
func (l *load) kustomizationFor(q request) *tree.Node {
	if existing := l.graph.Folder(q.folder); existing != nil && !existing.IsFlux() {
		if !existing.Root.Is(tree.Map) || l.byPath[existing.Path] == nil {
			return nil
		}
		return existing.Root.Clone()
	}
	var paths []string
	for _, f := range l.files {
		if f.format != yamlFormat || f.chart != nil || !model.Under(q.folder, f.path) || !q.Recursive && filepath.Dir(f.path) != q.folder {
			continue
		}
		path := f.path
		for folder := filepath.Dir(path); folder != q.folder; folder = filepath.Dir(folder) {
			if kustomize.Find(l.fsys, folder) != "" {
				path = folder
			}
		}
		if path != f.path || filepath.Ext(path) != ".json" && strings.Contains(l.content(path), "apiVersion:") {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	slices.Sort(paths)
	resources, root := &tree.Node{Kind: tree.List, Span: q.Span}, &tree.Node{Kind: tree.Map, Span: q.Span}
	for _, path := range slices.Compact(paths) {
		resources.Items = append(resources.Items, tree.NewString(model.Relative(q.folder, path), q.Span))
		if f := l.byPath[path]; f != nil && f.topics == 0 {
			f.topics = manifest.Survey(tree.NewText(l.content(path), nil))
		}
	}
	root.Set("resources", resources)
	return root
}

func (l *load) planDeployedRelease(q request) {
	c := l.chartAt(q.folder)
	if c == nil || c.Library {
		return
	}
	// The chart, not the shape of the values, now decides what they mean.
	for _, object := range q.asker.unit.Objects {
		if object.Span.Position() == q.Span.Position() {
			object.Lists = slices.DeleteFunc(object.Lists, func(list model.TolerationList) bool {
				return q.Values != nil && slices.ContainsFunc(list.Path, func(step string) bool { return strings.HasPrefix(step, "values") })
			})
		}
	}
	c.deployed = true
	l.once(q, func() *render {
		r := l.planRelease(c, nil)
		job := r.job.Chart
		job.Reader.Via, job.ReplacesDefaults = q.via(l), q.ReplacesDefaults
		if !tree.HasPlaceholder(q.ReleaseName + q.Namespace) {
			job.ReleaseName, job.Namespace = q.ReleaseName, q.Namespace
		}
		for _, file := range q.ValueFiles {
			l.addDeployedValues(r, q.top, file)
		}
		if q.Values != nil {
			job.Values = append(job.Values, q.Values)
		}
		for _, parameter := range q.Parameters {
			job.Sets = append(job.Sets, helm.NewSet(parameter.Name, parameter.Value, parameter.String, parameter.Span))
		}
		return r
	})
}

func (l *load) addDeployedValues(r *render, top string, file deploy.File) {
	switch path, err := l.fsys.Resolve(filepath.Join(top, file.Path)); {
	case err == nil && path == filepath.Join(r.chart.Path, "values.yaml"):
		r.job.Chart.ReplacesDefaults = false
	case err == nil:
		l.addValues(r, path)
	case !file.Optional:
		r.problems = append(r.problems, vfs.Unreadable(file.Span, fmt.Sprintf("%q", file.Path), err))
	}
}

// settleBases marks what nobody deploys as it stands: a folder that is only ever patched, and what only a base asks for.
func (l *load) settleBases(requests []request) {
	patched, plain := map[string]bool{}, map[string]bool{}
	for _, q := range requests {
		changed := len(q.Additions) > 0 || q.Unfinished
		patched[q.folder], plain[q.folder] = patched[q.folder] || changed, plain[q.folder] || !changed && !q.asker.base
	}
	for _, r := range l.renders {
		if r.closure != nil && r.job.Overlay.Virtual != nil {
			for _, nested := range r.closure.Files[1:] {
				patched[nested.Folder()] = true
			}
		}
	}
	for _, r := range l.renders {
		if r.closure != nil && r.job.Overlay.Virtual == nil {
			folder := r.job.Overlay.Folder
			r.base = r.base || patched[folder] && !plain[folder]
		}
	}
	for _, r := range l.renders {
		if len(r.askers) > 0 && !slices.ContainsFunc(r.askers, func(asker *part) bool { return !asker.base }) {
			r.base = true
		}
	}
}
