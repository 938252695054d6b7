package helm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
	"github.com/kubetaint/kubetaint/loader/internal/trace"
)

// A suffix marker is a site's number between these. It follows a key or a string, moves no indentation,
// and is cut from the output before that is parsed.
const suffixStart, suffixEnd = "__kt", "__"

var suffixMarker = regexp.MustCompile(suffixStart + `(m\d+)` + suffixEnd)

// marks puts markers into the sources of one render and reads them out of its output. A nil *marks does neither.
//
// An entry in values gets an extra field, which toYaml passes on. A key written in a template or a block string gets
// a suffix. For templates that copy a value field by field, a second render puts suffixes on the strings themselves.
type marks struct {
	trace.Sites
	// valuesOnly leaves templates unmarked, for charts that parse their own output.
	valuesOnly bool
	// wanted is set for the second render, and holds the texts whose origin is sought.
	wanted map[string]bool
	// printed gathers the texts that actions gave to an entry's fields.
	printed map[string]bool
}

func (m *marks) suffix(site trace.Site) string { return suffixStart + m.Add(site) + suffixEnd }

func (m *marks) template(f *file) []byte {
	if m != nil && !m.valuesOnly && (strings.Contains(f.text().Content, "kind") || mayHoldEntries(f.text().Content)) {
		if f.toMark == nil {
			f.toMark = keysToMark(f.text())
		}
		return []byte(steady(m.at(f.toMark, f.text())))
	}
	if f.prepared == nil {
		f.prepared = []byte(steady(f.text().Content))
	}
	return f.prepared
}

// file marks what .Files.Get may bring into a manifest.
func (m *marks) file(f *file) []byte {
	if m == nil || m.valuesOnly || len(f.data) > 1<<16 || strings.HasSuffix(f.name, ".md") || !mayHoldEntries(f.text().Content) {
		return f.data
	}
	return []byte(m.inText(f.text()))
}

func mayHoldEntries(content string) bool {
	return strings.Contains(content, "effect") || strings.Contains(content, "operator") || strings.Contains(content, "key:") ||
		strings.Contains(content, "olera") || strings.Contains(content, "aint") && manifest.MentionsEntries(content)
}

// inValues returns the marker field for each entry of some values, and the marked text for each string.
func (m *marks) inValues(root *tree.Node) map[*tree.Node]string {
	if m == nil {
		return nil
	}
	marked, inEntry := map[*tree.Node]string{}, map[*tree.Node]bool{}
	owned := func(path []string, site trace.Site) trace.Site {
		site.Node = site.Node.Clone()
		site.Node.Own(strings.Join(slices.DeleteFunc(slices.Clone(path), isIndex), "."))
		return site
	}
	trace.Entries(root, func(path []string, site trace.Site) {
		inEntry[site.Node] = true
		if _, seen := marked[site.Node]; m.wanted == nil && !seen && len(path) > 0 && (!site.Node.Empty() || isIndex(path[len(path)-1])) {
			marked[site.Node] = m.Add(owned(path, site))
		}
		for _, name := range []string{"key", "effect", "operator"} {
			if field := site.Node.Get(name); field.Is(tree.String) && m.wanted[field.Text] {
				marked[field] = field.Text + m.suffix(owned(path, site))
				break
			}
		}
	})
	for at := range root.All() {
		switch node := at.Node; {
		case !node.Is(tree.String) || inEntry[at.Parent]:
		case m.wanted[node.Text]:
			marked[node] = node.Text + m.suffix(owned(at.Path, trace.Site{Node: node, Key: at.Key}))
		case strings.Contains(node.Text, ":") && (entry.NamesEntries(at.Name()) || strings.Contains(node.Text, "olerations:")):
			marked[node] = m.inText(owned(at.Path, trace.Site{Node: node}).Node.Embedded())
		}
	}
	return marked
}

func isIndex(step string) bool { return step != "" && strings.Trim(step, "0123456789") == "" }

// strip cuts the suffix markers from an output, and returns each under the offset where it stood.
func (m *marks) strip(content string) (string, map[int]string) {
	if m == nil {
		return content, nil
	}
	var clean strings.Builder
	suffixes, done := map[int]string{}, 0
	for _, match := range suffixMarker.FindAllStringSubmatchIndex(content, -1) {
		clean.WriteString(content[done:match[0]])
		suffixes[clean.Len()], done = content[match[2]:match[3]], match[1]
	}
	return clean.String() + content[done:], suffixes
}

// resolve returns a parsed output with its markers gone, and with places only where they named one.
func (m *marks) resolve(root *tree.Node, text *tree.Text, suffixes map[int]string) *tree.Node {
	if m == nil {
		return root
	}
	root = root.Clone()
	siteOf := func(node *tree.Node) (trace.Site, bool) {
		end := text.Offset(node.Span.EndLine, node.Span.EndColumn)
		marker, found := suffixes[end]
		if !found && end > 0 && strings.ContainsRune(`"'`, rune(text.Content[end-1])) {
			marker = suffixes[end-1]
		}
		return m.Lookup(marker)
	}
	marked := m.TakeFields(root)
	written := map[*tree.Node]trace.Site{}
	eachPair(root, func(holder *tree.Node, pair *tree.Pair) {
		if site, found := siteOf(pair.Key); found {
			written[pair.Key] = site
		}
		for _, value := range append([]*tree.Node{pair.Value}, pair.Value.Items...) {
			if site, found := siteOf(value); found && value.Is(tree.String) && site.Node.Is(tree.String) {
				marked[value] = site
			} else if found && value == pair.Value && len(value.Pairs)+len(value.Items) == 0 && site.Node.Is(tree.Map) {
				marked[holder] = site
			}
		}
	})
	root.Place(model.Span{})
	eachPair(root, func(holder *tree.Node, pair *tree.Pair) {
		if site, found := written[pair.Key]; found {
			m.placeWritten(holder, pair, site)
		}
	})
	trace.Adopt(root, marked)
	return root
}

// placeWritten places a field at the line of a template that spells its key.
func (m *marks) placeWritten(holder *tree.Node, pair *tree.Pair, site trace.Site) {
	pair.Key.Span = site.Key.Span
	// A value that is not on the key's line is printed by an action below it, and may come from anywhere.
	if !pair.Value.Is(tree.Map) && !pair.Value.Is(tree.List) && (site.Node.Text != "" || pair.Value.Is(tree.Null)) {
		pair.Value.Span = site.Node.Span
		if site.Node.Undecided() && pair.Key.Text != "kind" && pair.Value.Text != "" {
			m.printed[pair.Value.Text] = true
		}
	}
	if !entry.Like(holder) {
		return
	}
	field := site.Key.Span.Through(site.Node.Span)
	if holder.Span.IsZero() || field.Position().Compare(holder.Span.Position()) < 0 && field.File() == holder.Span.File() {
		field, holder.Span = holder.Span, field
	}
	if end := (model.Span{Source: field.Source, Line: field.EndLine, Column: field.EndColumn, EndLine: field.EndLine, EndColumn: field.EndColumn}); !holder.Span.Contains(end) {
		holder.Span = holder.Span.Through(end)
	}
}

// eachPair visits every field of every map, those that a repeated key overrode included.
func eachPair(root *tree.Node, visit func(holder *tree.Node, pair *tree.Pair)) {
	for at := range root.All() {
		for i := range at.Node.Pairs {
			visit(at.Node, &at.Node.Pairs[i])
			for lost := at.Node.Pairs[i].Overrode; lost != nil; lost = lost.Overrode {
				visit(at.Node, lost)
			}
		}
	}
}
