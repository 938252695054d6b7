package terraform

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
	"github.com/kubetaint/kubetaint/loader/internal/source"
)

// folder is a module as it is written.
type folder struct {
	blocks    []*hclsyntax.Block
	variables map[string]*hclsyntax.Body
	locals    map[string]hclsyntax.Expression
}

func (e *evaluation) folder(path string) *folder {
	if e.folders[path] != nil {
		return e.folders[path]
	}
	f := &folder{variables: map[string]*hclsyntax.Body{}, locals: map[string]hclsyntax.Expression{}}
	e.folders[path] = f
	entries, _ := os.ReadDir(path) // the walk has reported a folder that cannot be read
	for _, entry := range entries {
		file := filepath.Join(path, entry.Name())
		// OpenTofu reads a .tofu file in place of the .tf file of that name.
		if stem, isTF := strings.CutSuffix(file, ".tf"); !IsCode(file) || isTF && source.Exists(stem+".tofu") {
			continue
		}
		if body := e.parse(file); body != nil {
			f.add(body.Blocks, strings.HasSuffix("_"+strings.TrimSuffix(entry.Name(), filepath.Ext(file)), "_override"))
		}
	}
	return f
}

func (f *folder) add(blocks []*hclsyntax.Block, overrides bool) {
	for _, block := range blocks {
		switch {
		case block.Type == "locals":
			for name, attribute := range block.Body.Attributes {
				if overrides || f.locals[name] == nil {
					f.locals[name] = attribute.Expr
				}
			}
		case block.Type == "variable" && len(block.Labels) == 1:
			f.variables[block.Labels[0]] = overlay(f.variables[block.Labels[0]], block.Body, overrides)
		default:
			index := slices.IndexFunc(f.blocks, func(other *hclsyntax.Block) bool {
				return other.Type == block.Type && slices.Equal(other.Labels, block.Labels)
			})
			if index >= 0 && len(block.Labels) > 0 {
				f.blocks[index].Body = overlay(f.blocks[index].Body, block.Body, overrides)
			} else {
				f.blocks = append(f.blocks, block)
			}
		}
	}
}

// overlay merges two bodies of one name. The one from an override file wins, whichever was read first.
func overlay(earlier, later *hclsyntax.Body, laterWins bool) *hclsyntax.Body {
	if earlier == nil {
		return later
	}
	if !laterWins {
		earlier, later = later, earlier
	}
	for name, attribute := range later.Attributes {
		earlier.Attributes[name] = attribute
	}
	earlier.Blocks = append(slices.DeleteFunc(earlier.Blocks, func(block *hclsyntax.Block) bool {
		return slices.ContainsFunc(later.Blocks, func(other *hclsyntax.Block) bool { return other.Type == block.Type })
	}), later.Blocks...)
	return earlier
}

// open reads a file, and registers it so that ranges in it can be placed.
func (e *evaluation) open(path string) (*tree.Text, error) {
	text, err := e.Area.Text(path)
	if err == nil {
		e.texts[path] = text
	}
	return text, err
}

func (e *evaluation) parse(path string) *hclsyntax.Body {
	text, err := e.open(path)
	if err != nil {
		e.result.Problems = append(e.result.Problems, source.Unreadable(model.FileStart(path), "this file", err))
		return nil
	}
	fault := text.CheckNesting()
	if fault == nil {
		file, diagnostics := hclsyntax.ParseConfig([]byte(text.Content), path, hcl.InitialPos)
		if !diagnostics.HasErrors() {
			return file.Body.(*hclsyntax.Body)
		}
		fault = &tree.Error{Span: text.LineSpan(1), Message: strings.ToLower(diagnostics[0].Summary)}
		if diagnostics[0].Subject != nil {
			fault.Span = e.span(*diagnostics[0].Subject)
		}
	}
	e.result.Problems = append(e.result.Problems, model.Problem{
		Span: fault.Span, Message: "this file does not parse: " + fault.Message, Hint: "mend the syntax; until then nothing in this file is checked",
		Broken: fault.Limit || manifest.MentionsEntries(text.Content) && !strings.Contains(text.Content, "{{"),
	})
	return nil
}

func (e *evaluation) span(at hcl.Range) model.Span {
	return e.texts[at.Filename].Span(at.Start.Byte, at.End.Byte)
}

func (e *evaluation) written(at hcl.Range) string {
	return e.texts[at.Filename].Content[at.Start.Byte:at.End.Byte]
}

func (e *evaluation) variableFile(root *module, path string) []tree.Pair {
	if filepath.Ext(path) != ".json" {
		if body := e.parse(path); body != nil {
			return scope{module: root}.body(body).Pairs
		}
	} else if text, err := e.open(path); err == nil {
		values, fault := text.Parse()
		if fault != nil {
			e.result.Problems = append(e.result.Problems, model.Problem{Span: fault.Span, Message: "these values do not parse: " + fault.Message})
		}
		return values.Fields()
	}
	return nil
}
