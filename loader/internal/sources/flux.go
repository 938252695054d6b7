package sources

import (
	"cmp"

	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/deploy"
	"github.com/kubetaint/kubetaint/loader/internal/plan"
)

// fluxKustomizations asks for the folder of each Flux Kustomization, with its patches and components.
func fluxKustomizations(in *input) (requests []plan.Request) {
	for d := range in.declarations(deploy.FluxKustomization) {
		spec := d.Root.Get("spec")
		at, found := in.locateInFluxSource(d, spec.Get("sourceRef"), cmp.Or(spec.Scalar("path"), "."))
		if found {
			build := folderBuild{folder: at.folder, recursive: true, additions: spec, namespace: spec.Scalar("targetNamespace")}
			requests = append(requests, in.deployFolder(d, build))
		}
	}
	return requests
}

// fluxReleases asks for each HelmRelease of a chart in this repository.
func fluxReleases(in *input) (requests []plan.Request) {
	for d := range in.declarations(deploy.FluxHelmRelease) {
		spec := d.Root.Get("spec")
		template := spec.Get("chart", "spec")
		if template.Scalar("sourceRef", "kind") != "GitRepository" {
			continue
		}
		at, _ := in.locateInFluxSource(d, template.Get("sourceRef"), template.Scalar("chart"))
		chart := in.localChart(at.folder)
		if chart == nil {
			continue
		}
		r := in.newRelease(chart)
		r.setNames(cmp.Or(spec.Scalar("releaseName"), d.Name), cmp.Or(spec.Scalar("targetNamespace"), d.Namespace))
		if !spec.Get("valuesFrom").Empty() || !spec.Get("postRenderers").Empty() {
			r.doubt("valuesFrom and postRenderers are not applied")
		}
		r.ReplacesDefaults = len(template.Get("valuesFiles").Elements()) > 0
		for _, name := range template.Get("valuesFiles").Elements() {
			r.addDeclaredFile(at.top, name.Text, name, template.Get("ignoreMissingValuesFiles").True())
		}
		r.addInline(spec.Get("values"))
		requests = append(requests, r.request(d))
	}
	return requests
}

func (in *input) locateInFluxSource(d declaration, sourceRef *tree.Node, path string) (location, bool) {
	if in.isElsewhere(in.thisRepository().addresses[sourceRef.Scalar("name")]...) {
		return location{}, false
	}
	return in.locate(d, path)
}
