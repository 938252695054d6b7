//go:build e2e && unix

package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"
)

var (
	charts   = flag.String("charts", "", "a checkout of prometheus-community/helm-charts")
	overlays = flag.String("overlays", "", "a checkout of kubeflow/manifests")
)

const duplicatePolicy = `package main

deny contains "duplicate toleration" if {
	list := input.spec.template.spec.tolerations
	count(list) > count({entry | some entry in list})
}
`

// BenchmarkPeers times each program in turn on the same files, and reports medians and their ratios.
func BenchmarkPeers(b *testing.B) {
	scratch := b.TempDir()
	tree := func(apps string) string {
		folder := filepath.Join(scratch, apps)
		if output, err := exec.Command(filepath.Join(checkout, "scripts", "bench-tree"), folder, apps).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, output)
		}
		return folder
	}
	policy, small := filepath.Join(scratch, "main.rego"), tree("500")
	manifests, _ := filepath.Glob(filepath.Join(small, "*", "*", "*web*.yaml"))
	if err := os.WriteFile(policy, []byte(duplicatePolicy), 0o644); err != nil || len(manifests) == 0 {
		b.Fatalf("no manifest to time: %v", err)
	}
	for _, work := range []struct {
		name, folder, ours, theirs string
		plain                      bool
	}{
		{"one manifest", small, manifests[0], manifests[0], true},
		{"2000 files", small, ".", ".", true},
		{"20000 files", tree("5000"), ".", ".", true},
		{"charts", *charts, ".", ".", false},
		{"overlays", *overlays, ".", ".", false},
		{"one values file", *charts, "charts/prometheus-node-exporter/values.yaml", ".", false},
		{"values of the largest chart", *charts, "charts/kube-prometheus-stack/values.yaml", ".", false},
	} {
		b.Run(work.name, func(b *testing.B) {
			if work.folder == "" {
				b.Skip("give the repository with CHARTS or OVERLAYS")
			}
			commands := [][]string{
				{filepath.Join(checkout, "bin", "kubetaint"), work.ours},
				{"kube-linter", "lint", "--do-not-auto-add-defaults", "--include", "duplicate-env-var", work.theirs},
			}
			if work.plain {
				commands = append(commands, []string{"conftest", "test", "--policy", policy, work.theirs})
			}
			compare(b, work.folder, commands)
		})
	}
}

func compare(b *testing.B, folder string, commands [][]string) {
	times, memory := make([][]time.Duration, len(commands)), make([]int64, len(commands))
	for b.Loop() {
		for i, words := range commands {
			command, start := exec.Command(words[0], words[1:]...), time.Now()
			command.Dir = folder
			if err := command.Run(); command.ProcessState == nil || command.ProcessState.ExitCode() > 1 {
				b.Fatalf("%s: %v", words[0], err)
			}
			times[i], memory[i] = append(times[i], time.Since(start)), max(memory[i], command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[len(times[i])/2].Seconds() }
	b.ReportMetric(0, "ns/op")
	for i, words := range commands {
		name, unit := filepath.Base(words[0]), map[string]float64{"darwin": 1 << 20, "linux": 1 << 10}[runtime.GOOS]
		b.ReportMetric(median(i)*1000, name+"-ms")
		if b.ReportMetric(float64(memory[i])/unit, name+"-MiB"); i > 0 {
			b.ReportMetric(median(i)/median(0), fmt.Sprintf("times-faster-than-%s", name))
		}
	}
}
