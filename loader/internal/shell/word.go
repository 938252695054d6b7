package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/kubetaint/kubetaint/internal/lazy"
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
)

// These keep the words of a script in proportion to its size.
const (
	// maxConstant is the longest value that is put in place of a variable.
	maxConstant = 1024
	// maxExpansion is what such values may add up to in one script. Further variables are unknown.
	maxExpansion = 1 << 20
	// maxPlaceholder is the longest stand-in for an expansion, which may itself hold most of the script.
	maxPlaceholder = 64
)

func placeholder(width int) string { return "$" + strings.Repeat("X", max(width-1, 1)) }

// constants returns the variables that are assigned exactly once, and not before a file is sourced.
func constants(file *syntax.File) map[string]*syntax.Word {
	values := map[string]*syntax.Word{}
	assign := func(name string, value *syntax.Word) {
		if _, again := values[name]; again {
			value = nil
		}
		values[name] = value
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil && !node.Append {
				assign(node.Name.Value, node.Value)
			} else if node.Name != nil {
				assign(node.Name.Value, nil)
			}
		case *syntax.WordIter:
			assign(node.Name.Value, nil)
		case *syntax.CallExpr:
			if len(node.Args) > 0 && (node.Args[0].Lit() == "source" || node.Args[0].Lit() == ".") {
				for name := range values {
					values[name] = nil
				}
			}
			for i := 1; i < len(node.Args) && node.Args[0].Lit() == "read"; i++ {
				assign(node.Args[i].Lit(), nil)
			}
		}
		return true
	})
	return values
}

// expander builds words, and keeps the offset that each byte came from.
type expander struct {
	text      *tree.Text
	constants map[string]*syntax.Word
	content   []byte
	offsets   []int
	// budget is what is left of maxExpansion, for all the words of the script.
	budget *int
}

// What a backslash escapes.
const (
	unquoted     = "*"
	doubleQuoted = "$`\"\\\n"
	inDocument   = "$`\\\n"
)

func (e expander) word(word *syntax.Word) *tree.Text {
	e.parts(word.Parts, unquoted)
	return e.finish(word)
}

var field = lazy.MustCompile(`\S+`)

// program returns the words that a command's first word gives: several, for a variable such as GC="gcloud --project x".
func (e expander) program(word *syntax.Word) Command {
	variable, isVariable := word.Parts[0].(*syntax.ParamExp)
	if !isVariable || len(word.Parts) > 1 || variable.Param == nil || !variable.Short && !isBraced(variable) {
		return Command{e.word(word)}
	}
	constant := e.constants[variable.Param.Value]
	if constant == nil || !e.spend(constant) {
		return Command{e.word(word)}
	}
	value := expander{text: e.text}.word(constant)
	var words Command
	for _, at := range field.FindAllStringIndex(value.Content, -1) {
		words = append(words, value.Sub(at[0], at[1]))
	}
	if len(words) < 2 || strings.Contains(words[0].Content, "$") {
		return Command{e.word(word)}
	}
	return words
}

// isBraced reports whether an expansion is ${NAME} and no more.
func isBraced(variable *syntax.ParamExp) bool {
	return int(variable.End().Offset()-variable.Pos().Offset()) == len("${}")+len(variable.Param.Value)
}

// spend reports whether a value may be put in place of its variable, and takes it from the budget.
func (e expander) spend(value *syntax.Word) bool {
	size := int(value.End().Offset() - value.Pos().Offset())
	if size >= min(maxConstant, *e.budget) {
		return false
	}
	*e.budget -= size
	return true
}

func (e expander) document(redirect *syntax.Redirect) *tree.Text {
	escapes := inDocument
	if redirect.Word.Lit() == "" {
		escapes = ""
	}
	e.parts(redirect.Hdoc.Parts, escapes)
	if redirect.Op == syntax.DashHdoc {
		indented := e
		e.content, e.offsets = nil, nil
		for i, b := range indented.content {
			if b != '\t' || len(e.content) > 0 && e.content[len(e.content)-1] != '\n' {
				e.content, e.offsets = append(e.content, b), append(e.offsets, indented.offsets[i])
			}
		}
	}
	return e.finish(redirect.Hdoc)
}

func (e expander) finish(word *syntax.Word) *tree.Text {
	if len(e.offsets) == 0 {
		return tree.PlacedText("", e.text.Span(int(word.Pos().Offset()), int(word.End().Offset())))
	}
	return tree.MappedText(string(e.content), func(start, end int) model.Span {
		if start == len(e.offsets) {
			return e.text.Span(e.offsets[start-1]+1, e.offsets[start-1]+1)
		}
		first := e.offsets[start]
		if end <= start {
			return e.text.Span(first, first)
		}
		return e.text.Span(first, max(e.offsets[end-1], first)+1)
	})
}

func (e *expander) parts(parts []syntax.WordPart, escapes string) {
	for _, part := range parts {
		start, end := int(part.Pos().Offset()), int(part.End().Offset())
		if end > start && end <= len(e.text.Content) && e.text.Content[end-1] == '\r' {
			end-- // the parser counts the carriage return of a line end as part of the name before it
		}
		switch part := part.(type) {
		case *syntax.Lit:
			e.literal(part.Value, start, escapes)
		case *syntax.SglQuoted:
			if part.Dollar {
				e.unknown(start, end)
			} else {
				e.literal(part.Value, start+1, "")
			}
		case *syntax.DblQuoted:
			e.parts(part.Parts, doubleQuoted)
		case *syntax.ParamExp:
			e.parameter(part, start, end, escapes)
		default:
			e.unknown(start, end)
		}
	}
}

// literal follows the source along the parser's text, which lacks carriage returns and continued line ends.
func (e *expander) literal(value string, offset int, escapes string) {
	source := e.text.Content
	for i := 0; i < len(value); i, offset = i+1, offset+1 {
		if value[i] == '\\' && i+1 < len(value) && (escapes == unquoted || strings.IndexByte(escapes, value[i+1]) >= 0) {
			i, offset = i+1, offset+1
		}
		for offset < len(source) && source[offset] != value[i] && strings.IndexByte("\r\\\n", source[offset]) >= 0 {
			offset++
		}
		e.content, e.offsets = append(e.content, value[i]), append(e.offsets, offset)
	}
}

func (e *expander) parameter(part *syntax.ParamExp, start, end int, escapes string) {
	written := e.text.Content[start:min(end, len(e.text.Content))]
	name := strings.Trim(written, "${}")
	value := expander{text: e.text}
	if word := e.constants[name]; word != nil && e.spend(word) {
		value.parts(word.Parts, unquoted)
	}
	switch {
	case len(value.content) > 0 && !slices.ContainsFunc(value.content, func(b byte) bool { return b <= ' ' || b == '$' }):
		e.content, e.offsets = append(e.content, value.content...), append(e.offsets, value.offsets...)
	case part.Param != nil && part.Param.Value == name && escapes != "":
		e.literal(written, start, "")
	default:
		e.unknown(start, end)
	}
}

func (e *expander) unknown(start, end int) {
	for i, b := range []byte(placeholder(min(end-start, maxPlaceholder))) {
		e.content, e.offsets = append(e.content, b), append(e.offsets, start+i)
	}
	if end-start > maxPlaceholder {
		e.offsets[len(e.offsets)-1] = end - 1
	}
}
