package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func oracle[Row any](t *testing.T, name string) []Row {
	var rows []Row
	for line := range strings.Lines(read(t, "../../testdata/oracle", name+".jsonl")) {
		var row Row
		must(t, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return rows
}

// verdict is a file, and whether Kubernetes took it.
type verdict struct {
	content string
	valid   bool
}

// agree lints each file and compares. Those with a placeholder are left out, since kubetaint takes it as unknown.
func agree(t *testing.T, extension string, verdicts []verdict, rules ...string) {
	all := files{}
	for i, v := range verdicts {
		if !strings.Contains(v.content, "$") && !strings.Contains(v.content, "{{") {
			all[fmt.Sprint(i, extension)] = v.content
		}
	}
	refused := map[string]bool{}
	for _, f := range lintJSON(t, all.write(t)).Findings {
		refused[f.File] = refused[f.File] || slices.Contains(rules, f.Rule)
		if f.Rule == "load-error" || f.Rule == "not-checked" {
			t.Errorf("%s: %s", all[f.File], f.Message)
		}
	}
	for i, v := range verdicts {
		if name := fmt.Sprint(i, extension); all[name] != "" && refused[name] == v.valid {
			t.Errorf("Kubernetes says valid=%t of %s", v.valid, v.content)
		}
	}
}

func podJSON(name, spec string) string {
	return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": %q}, "spec": {"containers": [{"name": "main"}]%s}}`, name, spec)
}

func TestTolerationsAgreeWithTheAPIServer(t *testing.T) {
	var verdicts []verdict
	for _, row := range oracle[struct {
		Toleration json.RawMessage
		Valid      bool
	}](t, "tolerations") {
		verdicts = append(verdicts, verdict{podJSON("p", `, "tolerations": [`+string(row.Toleration)+`]`), row.Valid})
	}
	agree(t, ".json", verdicts, "malformed-toleration")
}

func TestTaintsAgreeWithTheAPIServer(t *testing.T) {
	var verdicts []verdict
	for _, row := range oracle[struct {
		Taints json.RawMessage
		Valid  bool
	}](t, "taints") {
		node := `{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n"}, "spec": {"taints": ` + string(row.Taints) + `}}`
		verdicts = append(verdicts, verdict{node, row.Valid})
	}
	agree(t, ".json", verdicts, "malformed-taint", "duplicate-taint")
}
