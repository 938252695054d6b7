package lsp

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.lsp.dev/protocol"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubetaint/kubetaint/internal/lint"
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/words"
)

// What is being typed seldom parses, so the place of the cursor is told from the text.
var (
	typedField = regexp.MustCompile(`\b(key|value|effect|operator)["']?[ \t]*[:=][ \t]+(["']?)([\w./-]*)$`)
	keyField   = regexp.MustCompile(`\bkey["']?[ \t]*[:=][ \t]*["']?([\w./-]+)`)
	listStart  = regexp.MustCompile(`(?i)(toleration|taint)s?["']?\s*[:={]|/tolerations\b`)
)

func (s *server) Completion(ctx context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	files, items := s.files.snapshot(), protocol.CompletionItemSlice{}
	cursor := files.cursor(params.TextDocument.URI, params.Position)
	if cursor.IsZero() {
		return items, nil
	}
	before := string([]rune(files.line(cursor.File(), cursor.Line))[:cursor.Column-1])
	typed := typedField.FindStringSubmatch(before)
	if typed == nil || !files.isInList(cursor, before) {
		return items, nil
	}
	field, isQuoted, word := typed[1], typed[2] != "", cursor
	word.Column -= len(typed[3])
	offers := offersFor(field, files.keyOfEntry(cursor, before), files.pools(ctx, cursor.File()), cursor)
	for _, text := range slices.Sorted(maps.Keys(offers)) {
		edit := &protocol.TextEdit{Range: files.rangeOf(word), NewText: text}
		if !isQuoted && yaml.IsValueNonString(text) {
			edit.NewText = strconv.Quote(text)
		}
		item := protocol.CompletionItem{Label: text, Kind: protocol.CompletionItemKindValue, TextEdit: edit}
		if pools := offers[text]; len(pools) > 0 {
			item.Detail.Set(strings.Join(firstOf(pools, 3), ", "))
		}
		items = append(items, item)
	}
	return items, ctx.Err()
}

func (s *snapshot) pools(ctx context.Context, path string) (pools []*model.Pool) {
	options := s.optionsFor(path)
	options.PoolsOnly = true
	groups, _ := lint.Load(ctx, options) // the diagnostics tell of a failure
	for _, group := range groups {
		for _, cluster := range group.Input.OwnClusters() {
			pools = append(pools, cluster.Pools...)
		}
	}
	return pools
}

// offersFor returns the texts that a field of an entry with a key may have, each with the pools that have it.
func offersFor(field, key string, pools []*model.Pool, cursor model.Span) map[string][]string {
	if field == "operator" {
		return map[string][]string{model.Equal: nil, model.Exists: nil}
	}
	offers := map[string][]string{}
	for _, pool := range pools {
		for _, taint := range pool.Taints {
			text := map[string]string{"key": taint.Key.Text, "value": taint.Value.Text, "effect": taint.Effect.Text}[field]
			isOfEntry := field == "key" || key == "" || taint.Key.Is(key)
			isBeingTyped := taint.Span.File() == cursor.File() && taint.Span.Line <= cursor.Line && cursor.Line <= taint.Span.EndLine
			if text != "" && isOfEntry && !isBeingTyped {
				offers[text] = append(offers[text], pool.String())
			}
		}
	}
	if field == "effect" && len(offers) == 0 {
		return map[string][]string{model.NoSchedule: nil, model.PreferNoSchedule: nil, model.NoExecute: nil}
	}
	return offers
}

// depthOf returns the column at which a line's own text starts, past the dash of a list item, and whether it has one.
func depthOf(line string) (depth int, opensItem bool) {
	text := strings.TrimLeft(line, " \t-")
	depth = len(line) - len(text)
	return depth, strings.Contains(line[:depth], "-")
}

func isBlank(line string) bool {
	text := strings.TrimSpace(line)
	return text == "" || text[0] == '#' || strings.HasPrefix(text, "{{") || text == "{"
}

// isInList reports whether the cursor is in an entry of tolerations or of taints.
func (s *snapshot) isInList(cursor model.Span, before string) bool {
	depth, _ := depthOf(before)
	for number := cursor.Line - 1; number > 0 && !listStart.MatchString(before); number-- {
		line := s.line(cursor.File(), number)
		if above, _ := depthOf(line); !isBlank(line) && above < depth {
			// A JSON patch names the list beside the value that it adds.
			isPatchValue := strings.TrimSpace(line) == "value:" && words.MentionsTolerations(s.line(cursor.File(), number-1))
			return listStart.MatchString(line) || isPatchValue
		}
	}
	return listStart.MatchString(before)
}

// keyOfEntry returns the key of the entry under the cursor, if it has one yet.
func (s *snapshot) keyOfEntry(cursor model.Span, before string) string {
	path := cursor.File()
	entry := s.line(path, cursor.Line)
	if start := strings.LastIndex(before, "{"); start >= 0 {
		entry, _, _ = strings.Cut(entry[start:], "}")
	} else {
		depth, opensItem := depthOf(entry)
		for number, isFirst := cursor.Line-1, opensItem; !isFirst; number-- {
			var above int
			if above, isFirst = depthOf(s.line(path, number)); above != depth || number < 1 {
				break
			}
			entry += "\n" + s.line(path, number)
		}
		for number := cursor.Line + 1; s.line(path, number) != ""; number++ {
			if below, isNext := depthOf(s.line(path, number)); below != depth || isNext {
				break
			}
			entry += "\n" + s.line(path, number)
		}
	}
	if match := keyField.FindStringSubmatch(entry); match != nil {
		return match[1]
	}
	return ""
}
