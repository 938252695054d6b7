package terraform

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/deploy"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
	"github.com/kubetaint/kubetaint/loader/internal/pools"
	"github.com/kubetaint/kubetaint/loader/internal/source"
)

// release checks the lists in a helm_release's values. A chart that is a folder is rendered with them.
func (m *module) release(r pools.Resource) {
	values, unfinished := &tree.Node{Kind: tree.Map, Span: r.Span}, r.Uncertain || r.Body.Has("postrender") || r.Body.Get("values").Undecided()
	for _, text := range r.Body.Get("values").Elements() {
		layer := m.decode(text)
		if unfinished = unfinished || layer.Undecided() || layer.IsOpen(); layer.Undecided() && text.Is(tree.String) {
			reader := m.Reader
			reader.Fragment = true
			m.result.Merge(reader.Text(text.Embedded()))
		}
		mergeValues(values, layer)
	}
	for _, key := range []string{"set", "set_list"} {
		unfinished = unfinished || r.Body.Get(key).Undecided()
		for _, set := range r.Body.Get(key).Elements() {
			unfinished = !setValue(values, set) || unfinished
		}
	}
	for at := range values.All() {
		// What cannot be read may give the fields that a set leaves out.
		for _, field := range []string{"key", "effect"} {
			if unfinished && r.Body.Has("set") && at.Key == nil && at.Node.Is(tree.Map) && slices.ContainsFunc(at.Path, entry.NamesTolerations) && !at.Node.Has(field) {
				at.Node.Set(field, tree.NewUnknown(at.Node.Span))
			}
		}
	}
	holder := &tree.Node{Kind: tree.Map, Span: r.Span}
	holder.Set("values", values)
	result := m.Reader.Values(holder)
	result.Objects[0].ObjectRef = model.ObjectRef{Kind: r.Type, Name: r.Name}
	m.result.Merge(result)
	if chart := r.Body.Get("chart"); chart.Is(tree.String) && source.IsFolder(m.resolve(chart)) {
		m.result.Deployers = append(m.result.Deployers, deploy.Deployer{
			Object: result.Objects[0].ObjectRef, Span: r.Span, Folder: m.resolve(chart), Values: values,
			ReleaseName: r.Body.Scalar("name"), Namespace: r.Body.Scalar("namespace"), Unfinished: unfinished,
		})
	}
}

func mergeValues(into, from *tree.Node) {
	for _, pair := range from.Fields() {
		if earlier := into.Get(pair.Key.Text); earlier.Is(tree.Map) && pair.Value.Is(tree.Map) {
			mergeValues(earlier, pair.Value)
		} else {
			pair.Value = pair.Value.Clone()
			put(into, pair)
		}
	}
}

var setStep = regexp.MustCompile(`\[(\d{1,3})\]|(?:\\.|[^.\[])+`)

// setValue applies one set block, typing its value as Helm does, and reports whether it could.
func setValue(values, set *tree.Node) bool {
	name, value := set.Get("name"), set.Get("value").Clone()
	if !name.Is(tree.String) || name.Undecided() || value == nil {
		return false
	}
	switch number, err := strconv.ParseInt(value.Text, 10, 64); {
	case value.Text == "" || value.Undecided():
	case set.Scalar("type") == "string" || set.Scalar("type") == "literal":
		value.Kind = tree.String
	case value.Text == "true" || value.Text == "false":
		value.Kind, value.Span = tree.Bool, value.Span.Near(typedBySet)
	case err == nil && strconv.FormatInt(number, 10) == value.Text:
		value.Kind = tree.Number
	}
	holder := values
	for _, step := range setStep.FindAllStringSubmatch(name.Text, -1) {
		key := strings.ReplaceAll(step[0], `\`, "")
		if position, err := strconv.Atoi(step[1]); err == nil {
			for holder.Kind, holder.Pairs, holder.Text = tree.List, nil, ""; len(holder.Items) <= position; {
				holder.Items = append(holder.Items, tree.NewUnknown(name.Span))
			}
			key = step[1]
		} else if holder.Kind, holder.Items, holder.Text = tree.Map, nil, ""; !holder.Has(key) {
			holder.Set(key, &tree.Node{Span: name.Span})
		}
		holder = holder.Get(key)
	}
	if holder != values {
		*holder = *value
	}
	return true
}

const typedBySet = "Helm gives the value of a set its type"
