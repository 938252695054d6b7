package loader

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
	"github.com/kubetaint/kubetaint/loader/internal/terraform"
)

// indexModules plans an evaluation of each Terraform module that no other calls, for each of its sets of variables.
func (l *load) indexModules() error {
	code, variables, called := map[string][]*file{}, map[string][]string{}, map[string]bool{}
	for _, f := range l.files {
		if f.format == terraformFormat && terraform.IsCode(f.path) {
			folder := filepath.Dir(f.path)
			code[folder] = append(code[folder], f)
			for _, module := range f.modules {
				called[module] = called[module] || module != folder
			}
		}
	}
	for _, f := range l.files {
		folder := filepath.Dir(f.path)
		for f.format == terraformFormat && code[folder] == nil && filepath.Dir(folder) != folder {
			folder = filepath.Dir(folder)
		}
		if terraform.IsVariables(f.path) {
			variables[folder] = append(variables[folder], f.path)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(code)) {
		if !called[folder] || len(variables[folder]) > 0 {
			l.planModule(folder, code, variables[folder])
		}
	}
	return nil
}

func (l *load) planModule(folder string, code map[string][]*file, variables []string) {
	var inputs, always, others []string
	var topics manifest.Topics
	for folders, i := []string{folder}, 0; i < len(folders); i++ {
		if code[folders[i]] == nil {
			topics |= manifest.Cluster // it was not surveyed
		}
		for _, f := range code[folders[i]] {
			inputs = append(inputs, f.path)
			folders = append(folders, slices.DeleteFunc(slices.Clone(f.modules), func(module string) bool { return slices.Contains(folders, module) })...)
		}
	}
	// terraform.tfvars comes before the files that end in .auto.tfvars.
	slices.SortFunc(variables, func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Count(a, ".auto."), strings.Count(b, ".auto.")), cmp.Compare(a, b))
	})
	for _, path := range variables {
		if terraform.LoadsByItself(path) && filepath.Dir(path) == folder {
			always = append(always, path)
		} else {
			others = append(others, path)
		}
	}
	if len(others) == 0 {
		others = []string{""}
	}
	for _, other := range others {
		job := &terraform.Job{FS: l.fsys, Reader: l.reader, Folder: folder, Variables: slices.Clone(always)}
		if other != "" {
			job.Variables, job.Reader.Via = append(job.Variables, other), l.show(other)
		} else if folder != l.Directory {
			job.Reader.Via = l.show(folder)
		}
		r := &render{anchor: model.FileStart(inputs[0]), inputs: slices.Concat(inputs, job.Variables)}
		r.job.Module, r.topics, r.homes = job, topics, slices.Concat(inputs[:len(code[folder])], job.Variables)
		l.reportIfNamed(r)
		l.renders = append(l.renders, r)
	}
}

// surveyModule notes a Terraform file's topics and the folders that it calls.
func (l *load) surveyModule(f *file, content string) {
	topics, modules := terraform.Survey(content)
	f.topics = topics
	for _, module := range modules {
		if folder, err := l.fsys.Resolve(filepath.Join(filepath.Dir(f.path), module)); err == nil {
			f.modules = append(f.modules, folder)
		}
	}
}
