package sources

import (
	"github.com/kubetaint/kubetaint/loader/internal/deploy"
	"github.com/kubetaint/kubetaint/loader/internal/plan"
)

// installs asks for the releases that evaluated code, such as Terraform, makes of a chart in the repository.
func installs(in *input) (requests []plan.Request) {
	for _, asker := range in.askers {
		for _, install := range asker.Result.Installs {
			folder, _ := in.FS.Resolve(install.Folder) // no chart is at the empty path
			chart := in.localChart(folder)
			if chart == nil {
				continue
			}
			r := in.newRelease(chart)
			r.Partial = install.Partial
			r.setNames(install.Name, install.Namespace)
			r.addInline(install.Values)
			d := declaration{deploy.Declaration{ObjectRef: install.Object, Span: install.Span}, asker}
			requests = append(requests, in.claim(d, folder, r.Request))
		}
	}
	return requests
}
