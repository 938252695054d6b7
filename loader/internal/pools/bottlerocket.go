package pools

import (
	"errors"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
)

// IsBottlerocket reports whether a text looks like the settings of a Bottlerocket node.
func IsBottlerocket(content string) bool {
	return strings.Contains(content, "[settings.kubernetes") || strings.Contains(content, "node-taints") &&
		(strings.Contains(content, "[settings]") || strings.Contains(content, "\nsettings.kubernetes") || strings.HasPrefix(content, "settings.kubernetes"))
}

var bareValue = regexp.MustCompile(`(?m)(=[ \t]*)(\$\{[^}\n]*\}|\{\{.*\}\})`)

func (d draft) bottlerocket(text *tree.Text) {
	// A value that a template fills in becomes a string of the same width. Within a string, the match starts after its quote.
	masked := []byte(text.Content)
	for _, match := range bareValue.FindAllStringSubmatchIndex(text.Content, -1) {
		if line := text.Content[strings.LastIndexByte(text.Content[:match[0]], '\n')+1 : match[0]]; strings.Count(line, `"`)%2 == 0 && match[5]-match[4] > 3 {
			copy(masked[match[4]:], `"$`+strings.Repeat("X", match[5]-match[4]-3)+`"`)
		}
	}
	root, fault := parseTOML(text.Rewritten(string(masked)))
	if fault != nil {
		if d.Unknown = true; strings.Contains(text.Content, "node-taints") {
			d.b.Problems = append(d.b.Problems, model.Problem{
				Span: fault.Span, Message: "these settings do not parse as TOML: " + fault.Message, Broken: fault.Limit || !tree.HasPlaceholder(text.Content) && !strings.Contains(text.Content, "%{"),
			})
			if strings.Contains(fault.Message, "already") {
				d.b.Problems[len(d.b.Problems)-1].Hint = `for one key with two effects, write key = ["value:NoSchedule", "value:NoExecute"]`
			}
		}
		return
	}
	settings, list := root.Get("settings", "kubernetes"), model.TaintList{Outcome: "the node does not join"}
	d.labels(settings.Get("node-labels"))
	for _, pair := range d.b.take(settings, "node-taints").Value.Fields() {
		list.Entries = append(list.Entries, bottlerocketTaints(pair)...)
	}
	if taints := settings.At("node-taints"); !taints.Value.Is(tree.Map) && !taints.Value.Is(tree.Null) {
		list = entry.TaintMap(taints)
	}
	d.add(list)
	d.b.strays(root.Get("settings"), "[settings.kubernetes.node-taints]")
}

func bottlerocketTaints(pair tree.Pair) (taints []model.Taint) {
	switch {
	case pair.Value.Is(tree.Map):
		return []model.Taint{{Span: pair.Key.Span, Defects: []model.Defect{{
			Span: pair.Key.Span, Message: "TOML reads the dot in this key as a nested table", Hint: "put the whole key in quotes",
		}}}}
	case len(pair.Value.Items) == 0:
		return []model.Taint{entry.Keyed(pair.Key, pair.Value, false)}
	}
	for _, item := range pair.Value.Items {
		taint := entry.Keyed(pair.Key, item, false)
		taint.Span = item.Span
		taints = append(taints, taint)
	}
	return taints
}

// parseTOML has the library judge the document, and then places its keys and strings.
func parseTOML(text *tree.Text) (*tree.Node, *tree.Error) {
	if err := text.CheckNesting(); err != nil {
		return nil, err
	}
	r := tomlReader{text: text}
	root := &tree.Node{Kind: tree.Map}
	r.parser.Reset([]byte(text.Content))
	for table := root; r.parser.NextExpression(); {
		if expression := r.parser.Expression(); expression.Kind == unstable.KeyValue {
			r.set(table, expression)
		} else {
			table = r.descend(root, r.keys(expression))
		}
	}
	err := toml.Unmarshal([]byte(text.Content), new(map[string]any))
	if err == nil {
		return root, nil
	}
	fault := &tree.Error{Span: r.repeated.Or(text.LineSpan(1)), Message: strings.TrimPrefix(err.Error(), "toml: ")}
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decodeErr.Position()
		fault.Span = text.LineSpan(line)
	}
	return nil, fault
}

type tomlReader struct {
	text   *tree.Text
	parser unstable.Parser
	// repeated is the first key that is given twice.
	repeated model.Span
}

func (r *tomlReader) keys(expression *unstable.Node) (keys []*tree.Node) {
	for parts := expression.Key(); parts.Next(); {
		keys = append(keys, r.value(parts.Node(), model.Span{}))
	}
	return keys
}

func (r *tomlReader) descend(table *tree.Node, keys []*tree.Node) *tree.Node {
	for _, key := range keys[:min(len(keys), tree.MaxDepth)] {
		pair, found := table.Pair(key.Text)
		if !found {
			pair = tree.Pair{Key: key, Value: &tree.Node{Kind: tree.Map, Span: key.Span}}
			table.Pairs = append(table.Pairs, pair)
		}
		table = pair.Value
	}
	return table
}

func (r *tomlReader) set(table *tree.Node, expression *unstable.Node) {
	keys := r.keys(expression)
	table, key := r.descend(table, keys[:len(keys)-1]), keys[len(keys)-1]
	if table.Has(key.Text) {
		r.repeated = r.repeated.Or(key.Span)
	}
	table.Pairs = append(table.Pairs, tree.Pair{Key: key, Value: r.value(expression.Value(), key.Span)})
}

func (r *tomlReader) value(from *unstable.Node, around model.Span) *tree.Node {
	node := &tree.Node{Kind: tree.Number, Text: string(from.Data), Span: around}
	switch start, end := int(from.Raw.Offset), int(from.Raw.Offset+from.Raw.Length); from.Kind {
	case unstable.String, unstable.Key:
		if offset := strings.Index(r.text.Content[start:end], node.Text); offset >= 0 {
			node = r.text.Slice(start+offset, start+offset+len(node.Text))
		}
		node.Kind, node.Span = tree.String, r.text.Span(start, end)
	case unstable.Bool:
		node.Kind = tree.Bool
	case unstable.Array:
		node.Kind = tree.List
		for items := from.Children(); items.Next(); {
			node.Items = append(node.Items, r.value(items.Node(), around))
		}
	case unstable.InlineTable:
		node.Kind = tree.Map
		for pairs := from.Children(); pairs.Next(); {
			r.set(node, pairs.Node())
		}
	}
	return node
}
