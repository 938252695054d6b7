package helm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
)

// block is the lines of a template that give a pod its tolerations: the key, what is under it, and the conditions
// on tolerations around it.
type block struct {
	template *file
	// first and last count from 1, and blamed is the line that prints the list, if one does.
	first, last, blamed int
}

// blameBlockForSyntax reports a tolerations block without which a document would parse.
func (r *release) blameBlockForSyntax(broken *document) bool {
	mends := func(documents []*document, failed *failure) bool {
		stillBroken := func(other *document) bool { return other.id == broken.id && other.root == nil }
		return failed == nil && !slices.ContainsFunc(documents, stillBroken)
	}
	outcome := "what this template renders is not YAML: " + broken.err.Message
	return r.blameBlock(broken.template, outcome, model.Span{}, mends)
}

// helm4Function matches the failure of a chart that is right, but for a newer Helm.
var helm4Function = regexp.MustCompile(`function "(mustTo(Yaml|Json|Toml|Duration)|duration\w+)" not defined`)

// blameBlockForFailure reports a tolerations block without which a template would render.
func (r *release) blameBlockForFailure(failed *failure) bool {
	// A chart's defaults may lack what its releases give, and its dependencies what a template calls.
	mayLackInput := !failed.parsing && (r.HasOtherReleases || r.lenient || r.chart.lacksDependency())
	if failed.template == nil || failed.demanded || failed.limit || mayLackInput || helm4Function.MatchString(failed.reason) {
		return false
	}
	mends := func(_ []*document, other *failure) bool { return other == nil || other.template != failed.template }
	return r.blameBlock(failed.template, "the render fails: "+failed.reason, failed.span, mends)
}

// blameBlock renders a template without each block that it may use, until one's absence mends it.
func (r *release) blameBlock(template *file, outcome string, at model.Span, mends func([]*document, *failure) bool) bool {
	const mostBlocks = 12
	if r.stubs != "" || r.misfilled {
		return false
	}
	blocks := blocksOf(template)
	for _, chart := range r.chart.reads().scopes {
		for _, helper := range chart.templates {
			if helper.isPartial() && helper != template {
				blocks = append(blocks, blocksOf(helper)...)
			}
		}
	}
	for _, b := range blocks[:min(len(blocks), mostBlocks)] {
		// A block that lacks its end is mended only if its conditions go too.
		for _, keepConditions := range []bool{true, false} {
			rewritten := map[*file]string{b.template: b.removed(keepConditions)}
			documents, failed := r.render(variant{only: map[*file]bool{template: true}, rewritten: rewritten})
			unbalanced := failed != nil && failed.parsing && failed.template == b.template
			if !unbalanced && mends(documents, failed) {
				r.result.Breaks = append(r.result.Breaks, b.fault(outcome, at))
				return true
			}
		}
	}
	return false
}

// fault points at the line where Helm failed if that is in the block, and else at the line that prints the list.
func (b block) fault(outcome string, failedAt model.Span) model.TemplateBreak {
	fault := model.TemplateBreak{Span: b.template.text().LineSpan(b.blamed), Outcome: outcome, Already: true}
	if failedAt.File() == b.template.source.File && b.first <= failedAt.Line && failedAt.Line <= b.last {
		fault.Span = failedAt
	} else if failedAt.IsZero() {
		fault.Hint = "print the list with toYaml and nindent, two columns deeper than its key"
	}
	return fault
}

var (
	blockKey = regexp.MustCompile(`^[ $]*(?:- +)?tolerations:`)
	opener   = regexp.MustCompile(`^\{\{-?\s*(if|with|range)\b`)
	closer   = regexp.MustCompile(`^\{\{-?\s*end\b`)
	silent   = regexp.MustCompile(`^\{\{-?\s*(else\b|define\b|/\*|\$\w+ *:?=)`)
)

// blocksOf finds the blocks of a template. One starts at the key, or at an action that names tolerations.
func blocksOf(template *file) []block {
	content := template.text().Content
	if !strings.Contains(content, "olerations") {
		return nil
	}
	lines, texts := strings.Split(content, "\n"), strings.Split(blankActions(content), "\n")
	var blocks []block
	for i := 0; i < len(lines); i++ {
		namesThem := slices.ContainsFunc(templateAction.FindAllString(lines[i], -1), func(action string) bool {
			return strings.Contains(action, "olerations") && !silent.MatchString(action)
		})
		if namesThem || blockKey.MatchString(texts[i]) {
			b := blockAt(lines, texts, i)
			b.template = template
			blocks = append(blocks, b)
			i = b.last - 1
		}
	}
	return blocks
}

// blockAt follows a block from its first line. texts are the lines with their actions blanked.
func blockAt(lines, texts []string, start int) block {
	b := block{first: start + 1, last: start + 1}
	depth, keyLine, keyColumn := 0, 0, 0
	for i := start; i < len(lines); i++ {
		body := strings.TrimLeft(texts[i], " $")
		column := len(texts[i]) - len(body)
		isKey := blockKey.MatchString(texts[i]) && keyLine == 0
		hasText := strings.TrimSpace(body) != "" && body[0] != '#'
		underKey := keyLine > 0 && (column > keyColumn || strings.HasPrefix(body, "- "))
		if i > start && hasText && !isKey && !underKey {
			break
		}
		// Once the list is printed, an action outside its conditions belongs to the next field.
		isSettled := depth == 0 && (b.blamed > 0 || keyLine == 0)
		if i > start && !hasText && isSettled && !strings.Contains(lines[i], "olerations") {
			break
		}
		if isKey {
			keyLine, keyColumn = i+1, column
		} else if hasText && b.blamed == 0 {
			b.blamed = keyLine
		}
		for _, action := range templateAction.FindAllString(lines[i], -1) {
			switch {
			case opener.MatchString(action):
				depth++
			case closer.MatchString(action):
				depth--
			case !silent.MatchString(action) && (b.blamed == 0 || b.blamed == keyLine):
				b.blamed = i + 1
			}
		}
		if depth < 0 {
			break
		}
		b.last = i + 1
	}
	if b.blamed == 0 {
		b.blamed = max(keyLine, b.first)
	}
	return b
}

// removed returns the template without the block. Conditions that are kept never hold.
func (b block) removed(keepConditions bool) string {
	lines := strings.Split(b.template.text().Content, "\n")
	for i := b.first - 1; i < b.last; i++ {
		kept := ""
		for _, action := range templateAction.FindAllString(lines[i], -1) {
			if keepConditions && opener.MatchString(action) {
				kept += "{{ if false }}"
			} else if keepConditions && closer.MatchString(action) {
				kept += "{{ end }}"
			}
		}
		lines[i] = kept
	}
	return strings.Join(lines, "\n")
}
