package helm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
	"github.com/kubetaint/kubetaint/loader/internal/trace"
)

// writtenKey is a mapping key that a template spells out.
type writtenKey struct {
	name string
	// start and end bound the key with its quotes, and nameEnd is where a suffix goes.
	start, nameEnd, end int
	line, column        int
	flow                bool
}

var keyPattern = regexp.MustCompile(`(^ *(?:- +)*|[{,] *)(["']?)([A-Za-z][\w./-]*)["']?:`)

// blankActions overwrites each action with a filler, keeping offsets and line breaks.
func blankActions(content string) string {
	blank := []byte(content)
	for _, match := range templateAction.FindAllStringIndex(content, -1) {
		for i := match[0]; i < match[1]; i++ {
			if blank[i] != '\n' {
				blank[i] = '$'
			}
		}
	}
	return string(blank)
}

func writtenKeys(blank string) []writtenKey {
	var keys []writtenKey
	offset, number := 0, 0
	for line := range strings.Lines(blank) {
		body := strings.TrimLeft(line, " ")
		if strings.Contains(body, ":") && body[0] != '#' {
			for _, match := range keyPattern.FindAllStringSubmatchIndex(line, -1) {
				if after := line[match[1]:]; match[5] > match[4] || after == "" || strings.ContainsAny(after[:1], " \t\r\n$") {
					keys = append(keys, writtenKey{
						name: line[match[6]:match[7]], start: offset + match[4], nameEnd: offset + match[7], end: offset + match[1] - 1,
						line: number, column: match[4], flow: strings.ContainsAny(line[:match[4]], "{,"),
					})
				}
			}
		}
		offset, number = offset+len(line), number+1
	}
	return keys
}

// worthMarking keeps markers to the keys that findings point at. Fewer markers upset fewer uses of fromYaml.
func worthMarking(keys []writtenKey, index int) bool {
	key := keys[index]
	if key.name == "kind" || entry.NamesEntries(key.name) {
		return true
	}
	return slices.ContainsFunc(keys[max(index-4, 0):min(index+5, len(keys))], func(other writtenKey) bool {
		sibling := other.column == key.column || key.flow && other.line == key.line
		return sibling && other.name != "value" && slices.Contains(entry.TolerationFields, other.name)
	})
}

// inText returns a template, or a string that may become YAML, with a suffix on each key of interest.
func (m *marks) inText(text *tree.Text) string { return m.at(keysToMark(text), text) }

// keyToMark is a key of interest, and the bounds of its value.
type keyToMark struct {
	writtenKey
	valueStart, valueEnd int
}

func keysToMark(text *tree.Text) []keyToMark {
	blank, found := blankActions(text.Content), []keyToMark{}
	keys := writtenKeys(blank)
	for index, key := range keys {
		if worthMarking(keys, index) {
			start, end := valueBounds(blank, key)
			found = append(found, keyToMark{key, start, end})
		}
	}
	return found
}

func (m *marks) at(keys []keyToMark, text *tree.Text) string {
	var marked strings.Builder
	done := 0
	for _, key := range keys {
		site := trace.Site{Key: text.Slice(key.start, key.end), Node: text.Slice(key.valueStart, key.valueEnd)}
		marked.WriteString(text.Content[done:key.nameEnd] + m.suffix(site))
		done = key.nameEnd
	}
	return marked.String() + text.Content[done:]
}

// valueBounds finds what follows a key on its line.
func valueBounds(blank string, key writtenKey) (start, end int) {
	rest, _, _ := strings.Cut(blank[key.end+1:], "\n")
	rest, _, _ = strings.Cut(rest, " #")
	if stop := strings.IndexAny(rest, ",}"); key.flow && stop >= 0 {
		rest = rest[:stop]
	}
	value := strings.TrimSpace(rest)
	start = key.end + 1 + strings.Index(rest, value)
	return start, start + len(value)
}
