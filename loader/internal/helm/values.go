package helm

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/trace"
)

// Set is one --set flag, or one of its kin.
type Set struct {
	// Flag is set, set-string, set-json or set-file.
	Flag, Text string
	// Files holds the contents of the files that a set-file names.
	Files map[string]string
	// Span is where a manifest gives the value. It is zero for the command line.
	Span model.Span
}

// Apply writes the flag's values into others.
func (s Set) Apply(values map[string]any) error {
	switch s.Flag {
	case "set-string":
		return strvals.ParseIntoString(s.Text, values)
	case "set-json":
		return strvals.ParseJSON(s.Text, values)
	case "set-file":
		return strvals.ParseIntoFile(s.Text, values, func(name []rune) (any, error) { return s.Files[string(name)], nil })
	}
	return strvals.ParseInto(s.Text, values)
}

// FileNames returns the files that a set-file names.
func (s Set) FileNames() (names []string, err error) {
	if s.Flag == "set-file" {
		_, err = strvals.ParseFile(s.Text, func(name []rune) (any, error) {
			names = append(names, string(name))
			return "", nil
		})
	}
	return names, err
}

// tree returns the flag's values. Those from the command line have a span with no file, which says what gave them.
func (s Set) tree() *tree.Node {
	values := map[string]any{}
	if s.Apply(values) != nil {
		return nil
	}
	data, _ := json.Marshal(values) // strvals makes only JSON's types
	root, _ := tree.PlacedText(string(data), s.Span.Or(model.Span{Source: &model.Source{}})).Parse()
	for at := range root.All() {
		if s.Span.IsZero() {
			at.Node.Span = model.Span{}.Near(fmt.Sprintf("from --%s %s", s.Flag, setPath(at.Path)))
			if at.Key != nil {
				at.Key.Span = at.Node.Span
			}
		}
	}
	return root
}

// setPath writes a values path as --set takes it.
func setPath(path []string) string {
	var text strings.Builder
	for i, step := range path {
		if _, err := strconv.Atoi(step); err == nil {
			text.WriteString("[" + step + "]")
			continue
		}
		if i > 0 {
			text.WriteByte('.')
		}
		text.WriteString(step)
	}
	return text.String()
}

// layer is one source of values.
type layer struct {
	// prefix is the path at which a subchart's own values stand.
	prefix []string
	root   *tree.Node
	// foreign is for the defaults of a borrowed chart.
	user, foreign bool
}

// at returns the layer's value for a path from the top chart.
func (l layer) at(path []string) *tree.Node {
	if !hasPrefix(path, l.prefix) {
		return nil
	}
	return l.root.Get(path[len(l.prefix):]...)
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

// layers returns every source of values, from the weakest to the strongest.
func (r *release) layers() []layer {
	if r.allLayers != nil {
		return r.allLayers
	}
	var layers []layer
	for _, chart := range r.chart.reads().scopes {
		if values := r.defaults(chart.bundle); values != nil {
			layers = append(layers, layer{prefix: chart.Prefix, root: values, foreign: r.isForeign(chart.Prefix)})
		}
	}
	for _, values := range r.Values {
		layers = append(layers, layer{root: values, user: true})
	}
	for _, set := range r.Sets {
		if root := set.tree(); root != nil {
			layers = append(layers, layer{root: root, user: true})
		}
	}
	r.allLayers = layers
	return layers
}

func (r *release) defaults(chart *bundle) *tree.Node {
	if chart == r.chart && r.ReplacesDefaults {
		return nil
	}
	return chart.values
}

func (r *release) isForeign(prefix []string) bool {
	return slices.ContainsFunc(r.chart.reads().scopes, func(chart scoped) bool {
		return chart.borrowed && hasPrefix(prefix, chart.Prefix)
	})
}

// userValues merges the user's values as helm template does.
func (r *release) userValues(marks *marks) (map[string]any, error) {
	merged := map[string]any{}
	for _, values := range r.Values {
		merge(merged, valuesMap(values, marks))
	}
	for _, set := range r.Sets {
		if err := set.Apply(merged); err != nil {
			return nil, fmt.Errorf("--%s: %w", set.Flag, err)
		}
	}
	for _, set := range r.Sets {
		if marks == nil || marks.wanted != nil {
			break
		}
		trace.Entries(set.tree(), func(path []string, site trace.Site) {
			if entry, ok := lookup(merged, path).(map[string]any); ok && entry[trace.Field] == nil && !site.Node.Empty() {
				entry[trace.Field] = marks.Add(site)
			}
		})
	}
	return merged, nil
}

func merge(into, from map[string]any) {
	for key, value := range from {
		inner, isMap := value.(map[string]any)
		if existing, wasMap := into[key].(map[string]any); isMap && wasMap {
			value = maps.Clone(existing)
			merge(value.(map[string]any), inner)
		}
		into[key] = value
	}
}

func lookup(value any, path []string) any {
	for _, step := range path {
		switch holder := value.(type) {
		case map[string]any:
			value = holder[step]
		case []any:
			index, err := strconv.Atoi(step)
			if err != nil || index >= len(holder) {
				return nil
			}
			value = holder[index]
		default:
			return nil
		}
	}
	return value
}

// valuesMap converts values to the types that Helm gives a template, with markers if there are any.
func valuesMap(root *tree.Node, marks *marks) map[string]any {
	if !root.Is(tree.Map) {
		return map[string]any{}
	}
	return helmValue(root, marks.inValues(root)).(map[string]any)
}

// helmValue takes from marked the extra field of a map, or the new text of a string.
func helmValue(node *tree.Node, marked map[*tree.Node]string) any {
	marker, isMarked := marked[node]
	switch node.Kind {
	case tree.Map:
		fields := make(map[string]any, len(node.Pairs))
		for _, pair := range node.Pairs {
			fields[pair.Key.Text] = helmValue(pair.Value, marked)
		}
		if isMarked {
			fields[trace.Field] = marker
		}
		return fields
	case tree.List:
		items := make([]any, len(node.Items))
		for i, item := range node.Items {
			items[i] = helmValue(item, marked)
		}
		return items
	}
	if isMarked {
		return marker
	}
	if whole, ok := node.Int(); ok {
		return float64(whole) // Helm reads values by way of JSON
	}
	return node.Value()
}

// NewSet is one value as a manifest gives it, with commas that stand for themselves.
func NewSet(name, value string, asString bool, span model.Span) Set {
	if !strings.HasPrefix(value, "{") {
		value = strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
	}
	set := Set{Flag: "set", Text: name + "=" + value, Span: span}
	if asString {
		set.Flag = "set-string"
	}
	return set
}
