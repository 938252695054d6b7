package tree

import (
	"encoding/json"
	"strings"
)

// jsonReader places the values of a document that is known to be valid JSON. The YAML parser
// will not do: it refuses "\/" and surrogate pairs, and is slow on a large dump of Nodes.
type jsonReader struct {
	text   *Text
	offset int
	err    *Error
}

func parseJSON(document Document) (*Node, *Error) {
	reader := jsonReader{text: document.Text, offset: document.Start}
	root := reader.value(0)
	if reader.err != nil {
		return nil, reader.err
	}
	return root, nil
}

// peek skips to the next value or closing bracket.
func (r *jsonReader) peek() byte {
	for {
		switch next := r.text.Content[r.offset]; next {
		case ' ', '\t', '\r', '\n', ',', ':':
			r.offset++
		default:
			return next
		}
	}
}

func (r *jsonReader) value(depth int) *Node {
	first := r.peek()
	start := r.offset
	if first != '{' && first != '[' {
		return r.scalar()
	}
	node := &Node{Kind: List, Span: r.text.Span(start, start)}
	if first == '{' {
		node.Kind = Map
	}
	if depth > MaxDepth {
		r.err = tooDeep(node.Span)
	}
	r.offset++
	var seen map[string]int
	for r.err == nil && r.peek() != '}' && r.peek() != ']' {
		if node.Kind == List {
			node.Items = append(node.Items, r.value(depth+1))
			continue
		}
		seen = keyIndex(node, seen)
		addPair(node, Pair{Key: r.scalar(), Value: r.value(depth + 1)}, seen)
	}
	r.offset++
	node.Span = node.Span.Through(r.text.Span(r.offset, r.offset))
	return node
}

func (r *jsonReader) scalar() *Node {
	content, start := r.text.Content, r.offset
	if content[start] == '"' {
		r.offset = quotedEnd(content, start)
		node := NewString(content[start+1:r.offset-1], r.text.Span(start, r.offset))
		if strings.Contains(node.Text, `\`) {
			_ = json.Unmarshal([]byte(content[start:r.offset]), &node.Text) // known to be valid
		} else {
			r.text.placeText(node, start+1)
		}
		return node
	}
	r.offset += strings.IndexAny(content[start:], " \t\r\n,]}")
	node := &Node{Kind: Number, Text: content[start:r.offset], Span: r.text.Span(start, r.offset)}
	switch node.Text {
	case "null":
		node.Kind = Null
	case "true", "false":
		node.Kind = Bool
	}
	return node
}
