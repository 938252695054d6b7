package sources

import (
	"cmp"
	"path"
	"strings"

	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/deploy"
	"github.com/kubetaint/kubetaint/loader/internal/plan"
)

// argoApplications asks for each source of an Application that lies in this repository.
func argoApplications(in *input) (requests []plan.Request) {
	for d := range in.declarations(deploy.ArgoApplication, deploy.ArgoApplicationSet) {
		spec := d.Root.Get("spec")
		partial := false
		if d.Is(deploy.ArgoApplicationSet) {
			partial = spec.Has("templatePatch")
			spec = spec.Get("template", "spec")
		}
		sources := spec.Get("sources").Elements()
		if len(sources) == 0 {
			sources = []*tree.Node{spec.Get("source")}
		}
		for _, source := range sources {
			at, found := in.locate(d, source.Scalar("path"))
			if !found || source.Has("chart") || in.isElsewhere(source.Scalar("repoURL")) {
				continue
			}
			partial := partial || source.Has("plugin")
			if chart := in.localChart(at.folder); chart != nil {
				r := in.newRelease(chart)
				r.Partial = partial
				r.setNames(cmp.Or(source.Scalar("helm", "releaseName"), d.Name), spec.Scalar("destination", "namespace"))
				r.addArgoValues(at.top, source)
				requests = append(requests, r.request(d))
				continue
			}
			requests = append(requests, in.deployFolder(d, folderBuild{
				folder:    at.folder,
				recursive: source.Get("directory", "recurse").True(),
				additions: source.Get("kustomize"),
				partial:   partial,
			}))
		}
	}
	return requests
}

func (r *draft) addArgoValues(top string, source *tree.Node) {
	options := source.Get("helm")
	r.Partial = r.Partial || options.Has("fileParameters") || options.Get("valueFiles").Undecided()
	for _, name := range options.Get("valueFiles").Elements() {
		file := path.Join(source.Scalar("path"), name.Text)
		first, rest, _ := strings.Cut(name.Text, "/")
		if first == "" || first[0] == '$' && !strings.ContainsAny(first, "{(") {
			file = rest // it starts at the top of this source, or of the one with that ref
		}
		r.addDeclaredFile(top, file, name, options.Get("ignoreMissingValueFiles").True())
	}
	if text := options.Get("values"); options.Has("valuesObject") || !text.Is(tree.String) {
		r.addInline(options.Get("valuesObject"))
	} else if root, err := text.Embedded().Parse(); err == nil {
		r.addInline(root)
	} else {
		r.Partial = true
	}
	for _, item := range options.Get("parameters").Elements() {
		r.Sets = append(r.Sets, deploy.NewSet(item.Scalar("name"), item.Scalar("value"), item.Get("forceString").True(), item.Span))
	}
}
