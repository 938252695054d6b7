package entry

import (
	"slices"
	"time"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/validate"
)

// Dialect is how a format writes a taint as a map. The zero value is that of a Node.
type Dialect struct {
	Spelling validate.Spelling
	// Fields are the names of the key, the value and the effect, then of any others that the format has.
	Fields []string
	// Converts means that booleans and numbers are taken for strings.
	Converts bool
	// Check adds the format's own demands, on a taint that is otherwise well formed.
	Check func(node *tree.Node, taint *model.Taint) *model.Defect
}

var nodeTaintFields = []string{"key", "value", "effect", "timeAdded"}

// Taints reads a field that must hold a list of taints. The pair may be absent.
func (d Dialect) Taints(pair tree.Pair) model.TaintList {
	return TaintList(pair, d.Taint)
}

// TaintList reads a list whose items are read by item.
func TaintList(pair tree.Pair, item func(*tree.Node) model.Taint) model.TaintList {
	var list model.TaintList
	switch {
	case pair.Value.Is(tree.Null):
	case undecided(pair.Value):
		list.Open = true
	case pair.Value.Is(tree.List):
		for _, node := range pair.Value.Items {
			list.Entries = append(list.Entries, item(node))
		}
	default:
		list.Defects = append(list.Defects, notAList(pair))
	}
	return list
}

// UnknownTaint is a taint of which nothing can be said.
func UnknownTaint(span model.Span) model.Taint {
	unknown := model.Field{Unknown: true}
	return model.Taint{Key: unknown, Value: unknown, Effect: unknown, Span: span}
}

// Taint reads one taint.
func (d Dialect) Taint(node *tree.Node) model.Taint {
	if undecided(node) {
		return UnknownTaint(node.Span)
	}
	if d.Fields == nil {
		d.Fields = nodeTaintFields
	}
	if d.Spelling == nil {
		d.Spelling = validate.Camel
	}
	taint := model.Taint{Span: node.Span}
	if !node.Is(tree.Map) {
		taint.Defects = append(taint.Defects, notAMap(node, "taint", d.Fields[:3]))
		return taint
	}
	reader := fieldReader{converts: d.Converts}
	for _, pair := range node.Pairs {
		switch index := slices.Index(d.Fields, pair.Key.Text); {
		case index < 0:
			reader.unknownField(pair, "taint", d.Fields)
		case index < 3:
			*[]*model.Field{&taint.Key, &taint.Value, &taint.Effect}[index] = reader.text(pair)
		case pair.Key.Text == "timeAdded":
			reader.time(pair)
		}
	}
	taint.Defects = reader.defects
	validate.Taint(&taint, d.Spelling)
	if d.Check != nil && len(taint.Defects) == 0 {
		if defect := d.Check(node, &taint); defect != nil {
			taint.Defects = append(taint.Defects, *defect)
		}
	}
	return taint
}

func (r *fieldReader) time(pair tree.Pair) {
	if _, err := time.Parse(time.RFC3339, pair.Value.Text); err != nil && !pair.Value.Is(tree.Null) && !pair.Value.Undecided() {
		r.defects = append(r.defects, model.Defect{
			Span:    pair.Value.Span,
			Message: "timeAdded " + validate.Quote(pair.Value.Text) + " is not an RFC 3339 time",
			Hint:    "write it like 2025-01-31T12:00:00Z, or leave it out",
		})
	}
}
