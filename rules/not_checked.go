package rules

import "github.com/kubetaint/kubetaint/internal/model"

var notChecked = rule{
	RuleInfo: model.RuleInfo{
		Name: model.NotCheckedRule, Severity: model.Note,
		Summary: "Something that might hold tolerations could not be read in full.",
		Rationale: "Remote bases are never fetched, remote charts only with --fetch, and a chart may lack a subchart or a required value. What can be read of it, " +
			"such as its values and local files, is still checked. The summary always counts these, so that a clean run " +
			"is never mistaken for a complete one.",
		Bad:  "-- kustomization.yaml --\nresources:\n  - https://example.com/base.yaml\n",
		Good: "-- kustomization.yaml --\nresources:\n  - base.yaml\n-- base.yaml --\n" + examplePod,
	},
	aboutReleases: true,
	check:         func(p *pass) { reportProblems(p, false) },
}
