package helm

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
)

const probePrefix = "kubetaint-probe-"

// probe is a marked entry for one tolerations value.
type probe struct {
	path []string
	key  string
	// declared is the kind of the chart's default.
	declared tree.Kind
}

func (r *release) newProbe(path []string, number int) probe {
	p := probe{path: path, key: probePrefix + strconv.Itoa(number) + "x"}
	if node, _ := r.effective(path, false); node != nil {
		p.declared = node.Kind
	}
	return p
}

// shapes returns the probe as the chart's default suggests, and then in the other shapes that charts ask for.
func (p probe) shapes() []override {
	one := func() any {
		return map[string]any{"key": p.key, "operator": "Equal", "value": "probe", "effect": "NoSchedule"}
	}
	list, words := []any{one()}, []any{p.key}
	block := fmt.Sprintf("- key: %s\n  operator: Equal\n  value: probe\n  effect: NoSchedule\n", p.key)
	values := []any{list, block, words, map[string]any{p.key: one()}, map[string]any{p.key: "probe"}, one(), map[string]any{"tolerations": list}}
	switch p.declared {
	case tree.List:
		values = []any{list, words}
	case tree.String:
		values = []any{block, list, p.key}
	}
	overrides := make([]override, len(values))
	for i, value := range values {
		overrides[i] = override{p.path, value}
	}
	return overrides
}

func (p probe) set() override { return p.shapes()[0] }

func (p probe) cleared() override {
	if p.declared == tree.String {
		return override{p.path, ""}
	}
	return override{p.path, []any{}}
}

// offered returns a probe for each tolerations value that templates read as a list, set or not.
func (r *release) offered() []probe {
	reads := r.chart.reads()
	paths := reads.lists()
	for _, value := range r.writtenValues() {
		if entry.NamesTolerations(value.key.Text) && !slices.ContainsFunc(value.path, isIndex) && reads.covers(reads.ofPods, value.path) {
			paths = append(paths, listOf(value.path))
		}
	}
	slices.SortFunc(paths, slices.Compare)
	var probes []probe
	for _, path := range slices.CompactFunc(paths, slices.Equal) {
		node, _ := r.effective(path, true)
		holder, _ := r.effective(path[:len(path)-1], true)
		// Filling in a component that the values lack would make a template look for the rest of it.
		placed := holder.Is(tree.Map) || path[0] == "global" || len(path) == 1
		if r.Sample {
			placed = placed && slices.ContainsFunc(slices.Collect(maps.Keys(r.podTemplates())), func(template *file) bool { return len(reads.printers(template, path)) > 0 })
		}
		if (node.Empty() || holdsEntries(node)) && placed && !slices.ContainsFunc(path, isIndex) && !reads.hasOwnShape(path) {
			probes = append(probes, r.newProbe(path, len(probes)))
		}
	}
	return probes
}

// switches turns on the components and the subcharts that a value belongs to.
func (r *release) switches(value []string) (on []override) {
	turnOn := func(path []string) {
		if node, _ := r.effective(path, true); node.Is(tree.Bool) && !node.True() {
			on = append(on, override{path, true})
		}
	}
	for depth := 1; depth < len(value); depth++ {
		turnOn(append(slices.Clone(value[:depth]), "enabled"))
	}
	for _, chart := range r.chart.reads().scopes {
		for _, d := range chart.dependencies() {
			if d.condition != "" && hasPrefix(value, append(slices.Clone(chart.Prefix), d.name)) {
				first, _, _ := strings.Cut(d.condition, ",")
				turnOn(slices.Concat(chart.Prefix, strings.Split(strings.TrimSpace(first), ".")))
			}
		}
	}
	return on
}

// probeEmptyValues sets all empty values at once, and then alone each that this does not clear. It returns the first render.
func (r *release) probeEmptyValues(offered []probe) trial {
	empty := slices.DeleteFunc(slices.Clone(offered), func(p probe) bool {
		node, _ := r.effective(p.path, true)
		return !node.Empty()
	})
	if len(empty) == 0 {
		return trial{}
	}
	var probes, switches []override
	for _, p := range empty {
		probes, switches = append(probes, p.set()), append(switches, r.switches(p.path)...)
	}
	all := r.try(slices.Concat(switches, probes)...)
	for _, p := range empty {
		// A value that another overrides shows only when it is set alone.
		hidden := len(empty) > 1 && !r.Sample && len(all.receivers(p.key)) == 0
		if all.failed != nil || len(all.faults) > 0 || hidden {
			r.probeAlone(p)
		}
	}
	if all.failed != nil && len(switches) > 0 {
		return r.try(probes...)
	}
	return all
}

func (r *release) probeAlone(p probe) {
	switches := r.switches(p.path)
	probed := r.try(append(switches, p.set())...)
	if len(probed.faults) == 0 {
		return
	}
	control := r.try(switches...)
	if faults := probed.beyond(control); len(faults) > 0 && !r.takesAnotherShape(p, switches, control) {
		for _, f := range faults {
			r.reportBreak(p.path, f, model.Span{})
		}
	}
}

func (r *release) takesAnotherShape(p probe, others []override, control trial) bool {
	return slices.ContainsFunc(p.shapes()[1:], func(shape override) bool {
		probed := r.try(append(slices.Clone(others), shape)...)
		return probed.failed == nil && len(probed.beyond(control)) == 0 && len(probed.receivers(p.key)) > 0
	})
}
