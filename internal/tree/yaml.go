package tree

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// The parser counts these as line breaks and editors do not. Each stand-in is as wide as what it replaces.
var unicodeBreaks = strings.NewReplacer("\u2028", "\ufffd", "\u2029", "\ufffd", "\u0085", "\u00a0")

func decodeYAML(content string) (*yaml.Node, error) {
	if strings.Contains(content, "\xe2\x80") || strings.Contains(content, "\u0085") {
		content = unicodeBreaks.Replace(content)
	}
	if before, after, ended := strings.Cut(content, "\n..."); ended && (after == "" || after[0] <= ' ') {
		content = before
	}
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(content))
	err := decoder.Decode(&document)
	if err == nil {
		err = decoder.Decode(new(yaml.Node)) // what follows a complete value is noticed only now
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(document.Content) == 0 {
		return &document, nil
	}
	return document.Content[0], nil
}

func parseYAML(document Document) (*Node, *Error) {
	root, aliased, err := convertYAML(document, 0)
	document.spendAliases(aliased)
	return root, err
}

// convertYAML has the library read a document that stands at some depth. It also counts the nodes that aliases give.
func convertYAML(document Document, depth int) (root *Node, aliased int, fault *Error) {
	firstLine := document.Text.LineAt(document.Start)
	content := document.Content()
	if strings.HasPrefix(content, "---#") { // kubectl takes this for a separator, and YAML does not
		content = "#" + content[1:]
	}
	parsed, err := decodeYAML(content)
	if err != nil {
		return nil, 0, syntaxError(document.Text, content, firstLine, err)
	}
	if parsed.Kind == 0 {
		return nil, 0, nil
	}
	converter := converter{text: document.Text, lineShift: firstLine - 1, allowance: document.aliasAllowance()}
	root = converter.convert(parsed, depth).node
	if converter.err != nil {
		return nil, 0, converter.err
	}
	return root, converter.aliased, nil
}

// converted is a node with its end offset and the number of nodes that it expands to.
type converted struct {
	node      *Node
	end, size int
}

// converter follows aliases itself, with a budget: the library's own expansion cannot be stopped.
type converter struct {
	text      *Text
	lineShift int
	anchors   map[*yaml.Node]converted
	aliased   int
	allowance allowance
	err       *Error
}

func (c *converter) convert(from *yaml.Node, depth int) converted {
	start := c.text.Offset(from.Line+c.lineShift, from.Column)
	if from.Kind == yaml.AliasNode {
		return c.alias(from, start)
	}
	if from.Anchor != "" || from.Style&yaml.TaggedStyle != 0 {
		start = skipProperties(c.text.Content, start)
	}
	to := converted{node: &Node{Anchored: from.Anchor != "", Span: c.text.Span(start, start)}, end: start, size: 1}
	switch {
	case depth > MaxDepth:
		c.err = tooDeep(to.node.Span)
	case from.Kind == yaml.ScalarNode:
		to.end, to.size = c.scalar(from, to.node, start), 1+len(from.Value)/bytesPerNode
	case from.Kind == yaml.SequenceNode:
		c.list(from, &to, depth)
	default:
		c.mapping(from, &to, depth)
	}
	if from.Kind != yaml.ScalarNode && from.Style&yaml.FlowStyle != 0 {
		to.end = flowEnd(c.text.Content, start, to.end)
	}
	if from.Kind == yaml.ScalarNode {
		to.node.Span = c.text.Span(start, to.end) // all of it may have been written elsewhere
	} else {
		to.node.Span = to.node.Span.Through(c.text.Span(to.end, to.end))
	}
	// A tag such as !Ref means that another tool computes the value. So does {{ x }}, which parses as a map.
	// The text of CloudFormation's !Sub shows its own placeholders.
	substitutes := from.Kind == yaml.ScalarNode && (from.Tag == "!Sub" || from.Tag == "!Base64")
	if from.Tag == "!Ref" {
		*to.node = Node{Kind: Unknown, Text: "${" + from.Value + "}", Span: to.node.Span}
	} else if from.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(from.Tag, "!!") && !substitutes || to.node.Is(Map) && strings.HasPrefix(c.text.Content[start:], "{{") {
		*to.node = *NewUnknown(to.node.Span)
	}
	if from.Anchor != "" {
		if c.anchors == nil {
			c.anchors = map[*yaml.Node]converted{}
		}
		c.anchors[from] = to
	}
	return to
}

func (c *converter) alias(from *yaml.Node, start int) converted {
	end := start + 1 + len(from.Value)
	target, finished := c.anchors[from.Alias]
	c.aliased += target.size
	switch {
	case !finished:
		c.err = &Error{Span: c.text.Span(start, end), Message: fmt.Sprintf("the anchor %q contains itself", from.Value)}
		target.node = &Node{}
	case c.aliased > c.allowance.left && c.err == nil:
		c.err = &Error{c.text.Span(start, end), c.allowance.exceeded(), true}
	}
	target.end = end
	return target
}

func (c *converter) list(from *yaml.Node, to *converted, depth int) {
	to.node.Kind, to.node.Items = List, make([]*Node, 0, len(from.Content))
	for _, child := range from.Content {
		if c.err != nil {
			return
		}
		item := c.convert(child, depth+1)
		if child.Kind == yaml.AliasNode {
			// An aliased item is edited where the alias stands, and its fields where the anchor does.
			use := *item.node
			use.Span = c.text.Span(item.end-len(child.Value)-1, item.end)
			item.node = &use
		}
		to.node.Items = append(to.node.Items, item.node)
		to.end, to.size = item.end, to.size+item.size
	}
}

func (c *converter) mapping(from *yaml.Node, to *converted, depth int) {
	to.node.Kind, to.node.Pairs = Map, make([]Pair, 0, len(from.Content)/2)
	var seen map[string]int
	var merged map[*Node]bool // the keys that came by a merge
	for i := 0; i+1 < len(from.Content) && c.err == nil; i += 2 {
		key, value := c.convert(from.Content[i], depth+1), c.convert(from.Content[i+1], depth+1)
		to.end, to.size = max(key.end, value.end), to.size+value.size
		if from.Content[i].Tag != yaml.MergeTag {
			seen = keyIndex(to.node, seen)
			addPair(to.node, Pair{Key: key.node, Value: value.node}, seen)
			continue
		}
		if merged == nil {
			merged = map[*Node]bool{}
		}
		// As in kubectl, a merge overwrites what came before it, and the first of several maps wins.
		sources := append([]*Node{value.node}, value.node.Items...)
		for j := len(sources) - 1; j >= 0; j-- {
			for _, pair := range sources[j].Pairs {
				merged[pair.Key] = true
				seen = keyIndex(to.node, seen)
				addPair(to.node, pair, seen)
			}
		}
	}
	for i, pair := range to.node.Pairs {
		if pair.Overrode != nil && (merged[pair.Key] || merged[pair.Overrode.Key]) {
			to.node.Pairs[i].Overrode = nil
		}
	}
}

func scalarKind(from *yaml.Node) Kind {
	switch _, boolean := booleans[from.Value]; {
	case from.Tag == yaml.NodeTagNull:
		return Null
	case from.Tag == yaml.NodeTagBool, boolean && from.Style == 0:
		return Bool
	case from.Tag == yaml.NodeTagInt, from.Tag == yaml.NodeTagFloat:
		return Number
	}
	return String
}

func (c *converter) scalar(from *yaml.Node, node *Node, start int) (end int) {
	node.Kind, node.Text = scalarKind(from), from.Value
	end, textStart := scalarExtent(c.text.Content, start, from)
	if textStart >= 0 {
		c.text.placeText(node, textStart)
	}
	return end
}
