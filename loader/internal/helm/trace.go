package helm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
	"github.com/kubetaint/kubetaint/loader/internal/trace"
)

// trace moves the spans of rendered documents to the places where their parts were written.
// It renders again only for documents that have something to locate.
func (r *release) trace(documents []*document) {
	var pending []*document
	for _, document := range documents {
		if document.root == nil {
			continue
		}
		document.root = trace.Forget(document.root)
		if !placeKind(document) || len(trace.Relevant(document.root)) > 0 || document.root.Has("items") {
			pending = append(pending, document)
		}
	}
	if len(pending) > 0 {
		r.traceByMarkers(pending)
	}
	for _, document := range pending {
		r.traceByContent(document)
	}
	for _, document := range documents {
		if document.root != nil {
			r.settle(document)
		}
	}
}

// placeKind finds the kind line without a render, if the template has only one that could be it.
func placeKind(document *document) bool {
	kind, found := document.root.Pair("kind")
	text := document.template.text()
	line := "\nkind: " + kind.Value.Scalar()
	if !found || strings.Count("\n"+text.Content, "\nkind:") != 1 {
		return !found
	}
	offset := strings.Index("\n"+text.Content, line)
	if offset >= 0 {
		kind.Key.Span, kind.Value.Span = text.Span(offset, offset+len("kind")), text.Span(offset+len("kind: "), offset+len(line)-1)
	}
	return offset >= 0
}

func (r *release) traceByMarkers(documents []*document) {
	fields := &marks{printed: map[string]bool{}}
	r.applyMarkers(documents, fields)
	if slices.ContainsFunc(documents, hasUnplacedEntry) {
		r.applyMarkers(documents, &marks{valuesOnly: true})
	}
	wanted := map[string]bool{}
	for _, document := range documents {
		for _, at := range trace.Relevant(document.root) {
			printed := fields.printed[at.Node.Text] && r.isTemplate(at.Node.Span)
			if (printed || at.Node.Span.IsZero()) && at.Node.Text != "" && !strings.Contains(at.Node.Text, "\n") {
				wanted[at.Node.Text] = true
			}
		}
	}
	if len(wanted) > 0 {
		r.applyMarkers(documents, &marks{valuesOnly: true, wanted: wanted})
	}
}

func hasUnplacedEntry(document *document) bool {
	return slices.ContainsFunc(trace.Relevant(document.root), func(at tree.Visit) bool { return entry.Like(at.Node) && at.Node.Span.IsZero() })
}

func (r *release) applyMarkers(documents []*document, marks *marks) {
	only, targets := map[*file]bool{}, map[documentID]*tree.Node{}
	for _, document := range documents {
		only[document.template], targets[document.id] = true, document.root
	}
	marked, failed := r.render(variant{marks: marks, only: only})
	if failed != nil {
		marked, _ = r.render(variant{marks: marks}) // a template may need what another leaves behind
	}
	for _, document := range marked {
		trace.Transfer(targets[document.id], document.root)
	}
}

// traceByContent places what no marker reached at an equal value, or at the same text in the template.
func (r *release) traceByContent(document *document) {
	var candidates []tree.Visit
	for _, at := range trace.Relevant(document.root) {
		if !at.Node.Span.IsZero() || at.Node.Is(tree.List) || !at.Node.Is(tree.Map) && at.Node.Text == "" {
			continue
		}
		if candidates == nil {
			for _, layer := range r.layers() {
				candidates = append(candidates, trace.Relevant(layer.root)...)
			}
		}
		holdsList := entry.NamesEntries(at.Name())
		var equal []tree.Visit
		for _, candidate := range candidates {
			if (candidate.Name() == at.Name() || holdsList && candidate.Key != nil) && tree.Same(candidate.Node, at.Node) {
				equal = append(equal, candidate)
			}
		}
		text := document.template.text()
		switch offset := strings.Index(text.Content, at.Node.Text); {
		case len(equal) > 0:
			strongest := equal[len(equal)-1]
			trace.Transfer(at.Node, strongest.Node)
			if at.Key != nil {
				at.Key.Span = strongest.Key.Span
			}
			if len(equal) > 1 && !holdsList {
				at.Node.Place(at.Node.Span.Near(""))
			}
		case at.Node.Is(tree.String) && strings.Count(text.Content, at.Node.Text) == 1:
			*at.Node = *text.Slice(offset, offset+len(at.Node.Text))
		}
	}
}

// settle places the rest at the action that prints it, or else at the nearest part that has a place.
func (r *release) settle(document *document) {
	fallback := document.template.lineLike("kind:")
	if kind, found := document.root.Pair("kind"); found {
		fallback = kind.Key.Span.Or(fallback)
	}
	for _, at := range trace.Relevant(document.root) {
		if !entry.NamesEntries(at.Name()) {
			continue
		}
		printer := r.printer(at.Key.Span, document.template.lineLike(at.Name()+":"))
		if !at.Node.Is(tree.List) && !at.Node.Span.IsZero() && !r.isTemplate(at.Node.Span) && r.isTemplate(at.Key.Span) {
			at.Key.Span = at.Node.Span // what is not a list is the fault of the value
		}
		for inner := range at.Node.All() {
			if inner.Parent == at.Node && inner.Key == nil && inner.Node.Span.IsZero() {
				inner.Node.Span = printer.Near("")
			}
			placeFlag(printer, inner.Key, inner.Node)
		}
		placeFlag(printer, at.Key)
	}
	trace.Settle(document.root, fallback)
}

// placeFlag moves what a flag of the command line gave to the action that prints it.
func placeFlag(printer model.Span, nodes ...*tree.Node) {
	for _, node := range nodes {
		if node != nil && !node.Span.IsZero() && node.Span.File() == "" {
			node.Span = printer.Near(node.Span.Origin().Note)
		}
	}
}

var printingAction = regexp.MustCompile(`\{\{-?\s*(\S+)( :?= )?`)

// printer returns the first line, from a template's key on, that prints something.
func (r *release) printer(key, fallback model.Span) model.Span {
	if !r.isTemplate(key) {
		key = fallback
	}
	template := r.templateAt(key)
	if template == nil {
		return key
	}
	for line := key.Line; line < key.Line+40; line++ {
		for _, match := range printingAction.FindAllStringSubmatch(template.text().Line(line), -1) {
			if match[2] == "" && !slices.Contains([]string{"if", "else", "with", "range", "end", "end}}", "/*"}, match[1]) {
				return template.text().LineSpan(line)
			}
		}
	}
	return key
}

func (r *release) isTemplate(span model.Span) bool { return r.templateAt(span) != nil }

func (r *release) templateAt(span model.Span) (found *file) {
	origin := span.Origin()
	for _, chart := range r.chart.reads().scopes {
		for _, template := range chart.templates {
			if template.source.File == origin.File && template.source.Member == origin.Member {
				found = template
			}
		}
	}
	return found
}
