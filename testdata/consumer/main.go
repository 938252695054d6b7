// Consumer uses the exported packages from outside the module, where no internal type can be named.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/kubetaint/kubetaint/loader"
	"github.com/kubetaint/kubetaint/policies"
	"github.com/kubetaint/kubetaint/report"
	"github.com/kubetaint/kubetaint/rules"
)

// The levels are numbers, since their type is internal.
const off, note = 0, 1

func main() {
	if len(os.Args) > 1 {
		loader.Serve()
	}
	ctx := context.Background()
	directory := must(os.Getwd())
	var steps atomic.Int32
	input := must(loader.Load(ctx, loadOptions(directory, func(string, int, int) { steps.Add(1) })))
	fmt.Println("progress:", steps.Load() > 0)

	ruleOptions := rules.Options{KnownTaints: []string{"spot"}}
	set(&ruleOptions.Levels, "duplicate-toleration", note)
	set(&ruleOptions.Levels, "daemonset-gap", off)
	findings := rules.Check(input, ruleOptions)

	fmt.Println("bundled:", policies.Bundled())
	var policySet *policies.Set = must(policies.Load(policies.Options{
		Paths:     []string{directory + "/team.rego"},
		Directory: directory,
		Bundled:   policies.Bundled()[:1],
	}))
	policyOptions := policies.CheckOptions{Params: map[string]any{"team": "blue"}, Timeout: time.Minute}
	set(&policyOptions.Levels, "policy/main", note)
	findings = append(findings, must(policySet.Check(ctx, input, policyOptions))...)
	for _, finding := range findings {
		fmt.Println("found:", finding.Severity, finding.Rule, finding.Span.Line, finding.Message)
	}

	result := newResult(report.Write)
	result.Findings = findings
	result.Rules = append(rules.All(), policySet.Rules()...)
	result.Clusters = input.Clusters
	result.Directory = directory
	result.Repository = directory
	result.Line = func(string, int) string { return "" }
	options := report.Options{Version: "1", Notes: true, Color: false, Quiet: true, Directory: directory, Why: true}
	for _, options.Format = range report.Formats() {
		var written strings.Builder
		check(report.Write(&written, result, options))
		fmt.Printf("%s has the finding: %t\n", options.Format, strings.Contains(written.String(), "twice"))
	}
	options.Format = "text"
	check(report.WriteRules(os.Stdout, result.Rules, options))
	options.Format = "json"
	check(report.WritePools(os.Stdout, input.Clusters, options))
	check(report.WritePlacements(os.Stdout, nil, options))
	check(report.WriteImpact(os.Stdout, nil, options))
}

func loadOptions(directory string, progress func(stage string, done, total int)) loader.Options {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {tolerations: [{key: a}, {key: a}]}}"
	return loader.Options{
		Directory:    directory,
		Paths:        []string{"chart", "edited.yaml", "-"},
		Stdin:        strings.NewReader(fmt.Sprintf(pod, "piped")),
		Root:         directory,
		StopAtRoots:  true,
		Config:       loader.Options{}.Config,
		Cluster:      []string{"nodes.yaml"},
		Nodes:        nil,
		Values:       []string{"prod.yaml"},
		Set:          []string{"a=set"},
		SetString:    []string{"b=string"},
		SetJSON:      []string{`c="json"`},
		SetFile:      []string{"d=word.txt"},
		APIVersions:  []string{"example.com/v1"},
		ReleaseName:  "shop",
		Namespace:    "prod",
		Worker:       []string{must(os.Executable()), "worker"},
		Timeout:      time.Minute,
		AllWorkloads: true,
		Documents:    true,
		Edited:       map[string][]byte{directory + "/edited.yaml": fmt.Appendf(nil, pod, "unsaved")},
		Streams:      map[string][]byte{},
		PoolsOnly:    false,
		Exhaustive:   true,
		Progress:     progress,
	}
}

// newResult makes the value that a function such as report.Write takes.
func newResult[Result any](func(io.Writer, *Result, report.Options) error) *Result {
	return new(Result)
}

func set[Level ~int](levels *map[string]Level, rule string, level Level) {
	if *levels == nil {
		*levels = map[string]Level{}
	}
	(*levels)[rule] = level
}

func must[Value any](value Value, err error) Value {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
