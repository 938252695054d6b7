package loader

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/config"
	"github.com/kubetaint/kubetaint/internal/git"
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/vfs"
	"github.com/kubetaint/kubetaint/loader/internal/deploy"
	"github.com/kubetaint/kubetaint/loader/internal/kustomize"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
	"github.com/kubetaint/kubetaint/loader/internal/terraform"
)

// part is what files and renders have in common: each may give one unit.
type part struct {
	// homes are the paths by which a cluster may list the part.
	homes []string
	// cluster is the one cluster that a release says it runs in, if it says so.
	cluster           string
	scope             model.Scope
	base, rendered    bool
	topics            manifest.Topics
	clusters, informs []*model.Cluster
	unit              *model.Unit
	deployers         []deploy.Deployer
}

// file is one file that was found or named.
type file struct {
	part
	path   string
	format format
	// chart is the top-level chart whose folder holds the file.
	chart *chart
	// consumed means that the file is judged through a render, and not on its own.
	consumed             bool
	commented, openShift bool
	// modules are the folders that a Terraform file calls.
	modules []string
	err     error
}

// format is how a file is read.
type format int

const (
	otherFormat format = iota
	yamlFormat
	// templateFormat may be YAML once it is filled in, or may be anything else.
	templateFormat
	archiveFormat
	terraformFormat
	userDataFormat
	shellFormat
)

func formatOf(path string) format {
	if terraform.IsCode(path) || terraform.IsVariables(path) {
		return terraformFormat
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".toml":
		return userDataFormat
	case ".sh", ".bash":
		return shellFormat
	case ".yaml", ".yml", ".json":
		return yamlFormat
	case ".tpl", ".tmpl", ".gotmpl", ".tftpl", ".j2", ".jinja", ".jinja2", ".erb", ".template", ".mime":
		return templateFormat
	}
	switch filepath.Base(path) {
	case "Kustomization":
		return yamlFormat
	case "user-data", "userdata", "user_data":
		return templateFormat
	}
	return otherFormat
}

// namedFormat gives the benefit of the doubt to a file that the user named.
func namedFormat(path string) format {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case extension == ".tgz", strings.HasSuffix(path, ".tar.gz"):
		return archiveFormat
	case formatOf(path) == otherFormat && slices.Contains([]string{"", ".txt", ".out"}, extension):
		return templateFormat
	}
	return formatOf(path)
}

// takeInventory lists the files of the root, the paths and their owners, and opens none.
func (l *load) takeInventory() error {
	paths := slices.Concat(slices.Sorted(maps.Keys(l.targets)), l.poolPaths, l.releasePaths())
	starts := []string{l.Root}
	for _, path := range paths {
		switch isFolder := l.fsys.IsFolder(path); {
		case l.streams[path] != nil:
			l.add(path, yamlFormat)
			continue
		case l.excludes(path):
			continue
		case isFolder:
			starts = append(starts, path)
		default:
			l.add(path, namedFormat(path))
		}
		if formatOf(path) == terraformFormat && !model.Under(l.Root, path) {
			starts = append(starts, filepath.Dir(path))
			l.allow(filepath.Dir(path))
		}
		if l.Root == "" {
			starts = append(starts, l.owner(path))
			l.allow(starts[len(starts)-1])
		}
	}
	if len(l.targets) == 1 && l.targets[model.Stdin] && l.clusterIsGiven() {
		starts = starts[1:] // the root could tell nothing that counts
	}
	l.graph.FS = l.fsys
	walker := vfs.Walker{FS: l.fsys, Top: git.Top(l.Root), Skip: l.skips, Visit: l.found}
	if walker.Top == "" {
		walker.Top = l.Root
	}
	for _, start := range starts {
		if start != "" {
			walker.Walk(start)
		}
	}
	l.findCharts()
	return nil
}

func (l *load) skips(folder string, holds func(name string) bool) bool {
	if l.excludes(folder) {
		return true
	}
	nested := l.StopAtRoots && holds(config.FileName)
	if nested && l.named(folder) {
		l.input.NestedRoots = append(l.input.NestedRoots, folder)
	}
	return nested
}

func (l *load) found(path string, err error) {
	format := formatOf(path)
	if err == nil {
		l.seen = append(l.seen, path)
	}
	if (format != otherFormat || err != nil && l.fsys.IsFolder(path)) && !l.excludes(path) {
		l.add(path, format).err = err
	}
}

func (l *load) add(path string, format format) *file {
	f := l.byPath[path]
	if f == nil {
		f = &file{path: path, format: format, part: part{homes: []string{path}}}
		if l.named(path) && !l.Config.Excludes(path) {
			f.scope = model.Reported
		}
		l.files, l.byPath[path] = append(l.files, f), f
	}
	return f
}

func isKustomization(path string) bool {
	return slices.Contains(kustomize.FileNames, filepath.Base(path))
}

// parts returns the files that stand on their own, then the renders.
func (l *load) parts() []*part {
	parts := make([]*part, 0, len(l.files)+len(l.renders))
	for _, f := range l.files {
		if !f.consumed {
			parts = append(parts, &f.part)
		}
	}
	for _, r := range l.renders {
		parts = append(parts, &r.part)
	}
	return parts
}
