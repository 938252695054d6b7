package rules

import "github.com/kubetaint/kubetaint/internal/model"

var misplacedTolerations = rule{
	RuleInfo: model.RuleInfo{
		Name: "misplaced-tolerations", Severity: model.Error,
		Summary: "Tolerations stand where Kubernetes does not read them.",
		Rationale: "Tolerations count only in the pod spec. Beside the template, inside a container, under a misspelt key " +
			"or in the old alpha annotation, kubectl refuses them or the API server drops them, and the pod gets none. " +
			"Only kinds whose pod spec is known are judged.",
		Bad:  examplePod + "      tolerations:\n        - {key: spot, operator: Exists}\n",
		Good: examplePod + "  tolerations:\n    - {key: spot, operator: Exists}\n",
	},
	check: func(p *pass) {
		for _, object := range p.unit.Objects {
			for _, defect := range object.Misplaced {
				p.reportIn(object, fromDefects([]model.Defect{defect}, ""))
			}
		}
	},
}
