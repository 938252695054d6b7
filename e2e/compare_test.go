//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"flag"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kubetaint/kubetaint/internal/cli"
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/loader"
)

var folder = flag.String("folder", filepath.Join(checkout, "examples"), "the folder whose charts and overlays are compared")

var builtIn = []string{"Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob"}

// rendered is a workload as the real tools write it.
type rendered struct {
	Kind     string
	Metadata struct{ Name, GenerateName string }
	Spec     renderedSpec
}

type renderedSpec struct {
	Containers            []json.RawMessage
	Tolerations           []corev1.Toleration
	Template, JobTemplate *struct{ Spec renderedSpec }
}

func TestAgreesWithHelmAndKustomize(t *testing.T) {
	root, err := filepath.EvalSymlinks(*folder)
	if err != nil {
		t.Fatal(err)
	}
	compared, skipped := map[string]int{}, map[string]int{}
	err = filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		command := map[string][]string{
			"Chart.yaml":         {"helm", "template", "--kube-version", "1.37.0"},
			"kustomization.yaml": {"kustomize", "build", "--load-restrictor", "LoadRestrictionsNone"},
		}[filepath.Base(path)]
		if command == nil || err != nil {
			return err
		}
		// What kubetaint cannot read in full may name a remote base, which the real tool would fetch.
		ours, whole := seenByKubetaint(t, root, filepath.Dir(path))
		var output []byte
		if whole || command[0] == "helm" {
			output, err = exec.CommandContext(t.Context(), command[0], append(command[1:], filepath.Dir(path))...).Output()
		}
		if len(output) == 0 || err != nil {
			skipped[command[0]]++
		} else if compared[command[0]]++; !slices.Equal(ours, workloadsIn(string(output))) {
			t.Errorf("%s: kubetaint sees %q, and %s gives %q", path, ours, command[0], workloadsIn(string(output)))
		}
		return nil
	})
	if t.Logf("compared %v; the real tool gave nothing or was not run for %v", compared, skipped); err != nil || len(compared) == 0 {
		t.Errorf("nothing was compared: %v", err)
	}
}

func seenByKubetaint(t *testing.T, root, target string) (workloads []string, whole bool) {
	input, err := loader.Load(t.Context(), loader.Options{
		Directory: root, Paths: []string{target}, AllWorkloads: true, Worker: []string{filepath.Join(checkout, "bin", "kubetaint"), cli.WorkerArgument},
	})
	if err != nil {
		t.Fatal(err)
	}
	whole = true
	for _, unit := range input.Units {
		whole = whole && len(unit.Problems) == 0
		for _, object := range unit.Objects {
			if object.Via != model.Relative(root, target) || len(object.Pods) == 0 || !slices.Contains(builtIn, object.Kind) {
				continue
			}
			text := object.String()
			for _, list := range object.Lists {
				for _, entry := range list.Entries {
					text += "; " + strings.Join([]string{entry.Key.Text, entry.Operator.Text, entry.Value.Text, entry.Effect.Text, entry.Seconds.Text}, ",")
				}
			}
			workloads = append(workloads, text)
		}
	}
	slices.Sort(workloads)
	return workloads, whole
}

func workloadsIn(output string) (workloads []string) {
	for document := range strings.SplitSeq(output, "\n---") {
		var object rendered
		if yaml.Unmarshal([]byte(document), &object) != nil || !slices.Contains(builtIn, object.Kind) {
			continue
		}
		spec := object.Spec
		if spec.JobTemplate != nil {
			spec = spec.JobTemplate.Spec
		}
		if spec.Template != nil {
			spec = spec.Template.Spec
		}
		text := strings.TrimSpace(object.Kind + " " + cmp.Or(object.Metadata.Name, object.Metadata.GenerateName))
		for _, entry := range spec.Tolerations {
			seconds := ""
			if entry.TolerationSeconds != nil {
				seconds = strconv.FormatInt(*entry.TolerationSeconds, 10)
			}
			text += "; " + strings.Join([]string{entry.Key, string(entry.Operator), entry.Value, string(entry.Effect), seconds}, ",")
		}
		if len(spec.Containers) > 0 {
			workloads = append(workloads, text)
		}
	}
	slices.Sort(workloads)
	return workloads
}

func TestShortcutsChangeNoFinding(t *testing.T) {
	s := newScratch(t)
	s.folder = *folder
	const lint = "kubetaint --fail-on never --format gitlab"
	if quick, full := s.run(lint, 0), s.run(lint+" --exhaustive", 0); quick != full {
		t.Errorf("the findings are\n%s\nand with --exhaustive\n%s", quick, full)
	}
}
