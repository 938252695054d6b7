package helm

import (
	"path"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
	"github.com/kubetaint/kubetaint/loader/internal/helm/flow"
)

// reading is what a chart's templates can read of its values. It is the same for each release.
type reading struct {
	program *flow.Program
	// scopes are the chart and its subcharts, the deepest first, with the values path of each.
	scopes []scoped
	// podTemplates are those that may hold pods or tolerations, and byTemplate is what each of them reads.
	podTemplates map[*file]bool
	byTemplate   map[*file][]flow.Use
	ofPods       []flow.Use
	// ofOthers is worked out only once a value seems unread.
	ofOthers []flow.Use
}

type scoped struct {
	*bundle
	flow.Scope
}

func (b *bundle) reads() *reading {
	if b.reading != nil {
		return b.reading
	}
	r := &reading{podTemplates: map[*file]bool{}, byTemplate: map[*file][]flow.Use{}}
	r.addScope(b, nil)
	var texts []*tree.Text
	for _, chart := range r.scopes {
		for _, template := range chart.templates {
			texts = append(texts, template.text())
		}
	}
	r.program = flow.NewProgram(texts)
	for _, chart := range r.scopes {
		for _, template := range chart.templates {
			if template.mayHoldPods() && chart.metadata.Type != "library" {
				uses := r.uses(template, chart.Scope)
				r.podTemplates[template], r.byTemplate[template], r.ofPods = true, append(r.byTemplate[template], uses...), append(r.ofPods, uses...)
			}
		}
	}
	b.reading = r
	return r
}

func (r *reading) addScope(chart *bundle, prefix []string) flow.Scope {
	scope := flow.Scope{Prefix: prefix, Subcharts: map[string]flow.Scope{}}
	for _, dependency := range chart.dependencies() {
		if dependency.chart != nil {
			scope.Subcharts[dependency.name] = r.addScope(dependency.chart, append(slices.Clone(prefix), dependency.name))
		}
	}
	r.scopes = append(r.scopes, scoped{chart, scope})
	return scope
}

func (r *reading) uses(template *file, scope flow.Scope) []flow.Use {
	uses, parses := r.program.Uses(template.text(), scope)
	if !parses {
		return []flow.Use{{Whole: true}}
	}
	return uses
}

func (f *file) isPartial() bool { return strings.HasPrefix(path.Base(f.name), "_") }

func (f *file) mayHoldPods() bool {
	content := f.text().Content
	if f.isPartial() || strings.HasSuffix(f.name, "NOTES.txt") {
		return false
	}
	otherKind := tree.MentionsKind(content, func(kind string) bool { return kind != "" }) && !tree.MentionsKind(content, func(kind string) bool {
		return slices.Contains([]string{"", "Pod", "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob", "Rollout"}, kind)
	})
	return !otherKind || strings.Contains(content, "oleration") || strings.Contains(content, "containers:")
}

// usesInStrings returns what the templated strings of some values would read, if tpl ran them.
func (r *reading) usesInStrings(values *tree.Node) (uses []flow.Use) {
	for at := range values.All() {
		if at.Node.Is(tree.String) && mayReadValues(at.Node.Text) {
			uses = append(uses, r.usesInEachScope(at.Node.Embedded())...)
		}
	}
	return uses
}

func (r *reading) usesInEachScope(text *tree.Text) (uses []flow.Use) {
	for _, chart := range r.scopes {
		found, _ := r.program.Uses(text, chart.Scope)
		uses = append(uses, found...)
	}
	return uses
}

func mayReadValues(text string) bool {
	return strings.Contains(text, "{{") && (strings.Contains(text, "Values") || strings.Contains(text, "include") || strings.Contains(text, "template"))
}

func (r *reading) others() []flow.Use {
	if r.ofOthers != nil {
		return r.ofOthers
	}
	r.ofOthers = []flow.Use{}
	for _, chart := range r.scopes {
		for _, template := range chart.templates {
			if !r.podTemplates[template] && !template.isPartial() {
				r.ofOthers = append(r.ofOthers, r.uses(template, chart.Scope)...)
			}
		}
		for _, other := range chart.others {
			if !strings.Contains(other.name, ".md") && !strings.HasPrefix(other.name, "crds/") && mayReadValues(string(other.data)) {
				r.ofOthers = append(r.ofOthers, r.usesInEachScope(other.text())...)
			}
		}
		r.ofOthers = append(r.ofOthers, r.usesInStrings(chart.values)...)
	}
	return r.ofOthers
}

// covers reports whether one of the uses may read a value. Helm copies what is global into every subchart.
func (r *reading) covers(uses []flow.Use, value []string) bool {
	spellings := [][]string{value}
	if global := slices.Index(value, "global"); global >= 0 {
		for _, chart := range r.scopes {
			spellings = append(spellings, slices.Concat(chart.Prefix, value[global:]))
		}
	}
	return slices.ContainsFunc(uses, func(use flow.Use) bool { return slices.ContainsFunc(spellings, use.Covers) })
}

// listOf returns the tolerations value that a path leads to or into, or nil.
func listOf(steps []string) []string {
	for i, step := range slices.Backward(steps) {
		if entry.NamesTolerations(step) {
			return steps[max(slices.Index(steps[:i], "global"), 0) : i+1]
		}
	}
	return nil
}

// printers returns the uses that print a tolerations value, in one template or, if that is nil, in any.
func (r *reading) printers(template *file, value []string) []flow.Use {
	uses := r.ofPods
	if template != nil {
		uses = r.byTemplate[template]
	}
	return slices.DeleteFunc(slices.Clone(uses), func(use flow.Use) bool {
		list := listOf(use.Path)
		return !use.Whole || len(list) != len(value) || !flow.Use{Path: list}.Covers(value)
	})
}

// lists returns the tolerations values that templates print and that have a fixed path.
func (r *reading) lists() [][]string {
	var lists [][]string
	for _, use := range r.ofPods {
		if list := listOf(use.Path); use.Whole && list != nil && !slices.Contains(list, flow.Any) {
			lists = append(lists, list)
		}
	}
	slices.SortFunc(lists, slices.Compare)
	return slices.CompactFunc(lists, slices.Equal)
}

// hasOwnShape reports whether templates look inside a value for something that no toleration has.
func (r *reading) hasOwnShape(value []string) bool {
	return slices.ContainsFunc(r.ofPods, func(use flow.Use) bool {
		if len(use.Path) <= len(value) || !use.Covers(value) || use.Path[len(value)-1] == flow.Any {
			return false
		}
		below := use.Path[len(value):]
		if slices.Contains([]string{"Values", "Release", "Chart"}, below[0]) {
			return false // the template forgets that with has moved the dot
		}
		return below[0] != flow.Any && !isIndex(below[0]) || len(below) > 1 && below[1] != flow.Any && !slices.Contains(entry.TolerationFields, below[1])
	})
}
