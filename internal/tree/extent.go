package tree

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// The parser gives only the start of a node. These functions find its end in the source.

// scalarExtent returns where a scalar ends, and where its text starts if the source holds that as it is, else -1.
func scalarExtent(content string, start int, from *yaml.Node) (end, textStart int) {
	switch {
	case start >= len(content):
		return len(content), -1
	case from.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		end = quotedEnd(content, start)
		if end-1 > start && content[start+1:end-1] == from.Value {
			return end, start + 1
		}
		return end, -1
	case from.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return blockExtent(content, start, from)
	case strings.HasPrefix(content[start:], from.Value):
		return start + len(from.Value), start
	}
	return wordsEnd(content, start, from.Value), -1
}

func blockExtent(content string, start int, from *yaml.Node) (end, textStart int) {
	header := strings.IndexByte(content[start:], '\n')
	if header < 0 || strings.TrimSpace(from.Value) == "" {
		return start + 1, -1
	}
	body := start + header + 1
	end = wordsEnd(content, body, from.Value)
	first, _, _ := strings.Cut(from.Value, "\n")
	line, _, _ := strings.Cut(content[body:], "\n")
	line = strings.TrimSuffix(line, "\r")
	keepsLines := strings.Count(content[body:end], "\n") == strings.Count(strings.TrimSpace(from.Value), "\n")
	if first == "" || !strings.HasSuffix(line, first) || from.Style&yaml.FoldedStyle != 0 && !keepsLines {
		return end, -1
	}
	return end, body + len(line) - len(first)
}

// wordsEnd finds the end of text whose lines were folded or unindented, by counting what is not space.
func wordsEnd(content string, offset int, text string) int {
	space := func(b byte) bool { return b == ' ' || b == '\n' || b == '\t' || b == '\r' }
	for i := range len(text) {
		if space(text[i]) {
			continue
		}
		for offset < len(content) && space(content[offset]) {
			offset++
		}
		offset++
	}
	return min(offset, len(content))
}

func quotedEnd(content string, start int) int {
	quote := content[start]
	for i := start + 1; i < len(content); i++ {
		switch {
		case quote == '"' && content[i] == '\\', quote == '\'' && strings.HasPrefix(content[i:], "''"):
			i++
		case content[i] == quote:
			return i + 1
		}
	}
	return len(content)
}

// flowEnd finds the bracket that closes a flow collection, given the end of its last child.
func flowEnd(content string, start, lastEnd int) int {
	if start >= len(content) || content[start] != '{' && content[start] != '[' {
		return lastEnd // a lone pair in a flow list has no brackets
	}
	for i := max(lastEnd, start+1); i < len(content); i++ {
		switch content[i] {
		case '}', ']':
			return i + 1
		case '#':
			i += max(strings.IndexByte(content[i:], '\n'), 0)
		}
	}
	return lastEnd
}

// skipProperties passes the anchor and the tag in front of a node.
func skipProperties(content string, offset int) int {
	for offset < len(content) {
		stops := " \t\r\n,]}"
		switch content[offset] {
		case ' ', '\t', '\r', '\n':
			offset++
			continue
		case '#':
			stops = "\n"
		case '&', '!':
		default:
			return offset
		}
		length := strings.IndexAny(content[offset:], stops)
		if length < 0 {
			break
		}
		offset += length
	}
	return len(content)
}
