//go:build e2e

package e2e

import (
	"testing"

	"golang.org/x/tools/txtar"
)

const consumerInput = `-- chart/Chart.yaml --
{apiVersion: v2, name: shop, version: 0.1.0}
-- chart/templates/pod.yaml --
apiVersion: v1
kind: Pod
metadata:
  name: {{ list .Release.Name .Release.Namespace .Values.a .Values.b .Values.c (trim .Values.d) | join "-" }}
spec:
  containers: [{name: main, image: web}]
  {{- if .Capabilities.APIVersions.Has "example.com/v1" }}
  tolerations: {{- toYaml .Values.tolerations | nindent 4 }}
  {{- end }}
-- prod.yaml --
tolerations:
  - {key: spot, operator: Exists}
  - {key: spot, operator: Exists}
-- word.txt --
file
-- edited.yaml --
tolerations: []
-- nodes.yaml --
{apiVersion: v1, kind: Node, metadata: {name: plain-1}}
-- team.rego --
package main

deny contains sprintf("%s is not of team %s", [input.metadata.name, data.kubetaint.params.team]) if input.kind == "Pod"
`

func TestAProgramOutsideTheModule(t *testing.T) {
	s := newScratch(t)
	for _, file := range txtar.Parse([]byte(consumerInput)).Files {
		s.write("repository/"+file.Name, string(file.Data))
	}
	// It requires the versions that this module does, so the build needs nothing that is not here already.
	s.run(`export GOPROXY=off GOWORK=off
		cp "$CHECKOUT"/go.{mod,sum} "$CHECKOUT"/testdata/consumer/main.go .
		module=github.com/kubetaint/kubetaint
		go mod edit -module example.com/consumer -require $module@v0.0.0 -replace "$module=$CHECKOUT"
		go build -ldflags '-s -w' -o consumer .`, 0)
	s.run(`cd -P repository && ../consumer`, 0,
		"progress: true",
		"found: note duplicate-toleration 3 Pod shop-prod-set-string-json-file ",
		"found: note duplicate-toleration 1 Pod piped ",
		"found: note duplicate-toleration 1 Pod unsaved ",
		"found: note policy/main", "piped is not of team blue",
		"text has the finding: true", "json has the finding: true", "sarif has the finding: true",
		"github has the finding: true", "gitlab has the finding: true", "markdown has the finding: true",
		"unschedulable-workload", `"name": "plain-1"`, `"placements": [`, `"changes": []`,
	)
}
