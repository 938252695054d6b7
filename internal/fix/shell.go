package fix

import (
	"regexp"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/words"
)

// A script may lie within YAML or Terraform, so its variables are found by their text.
var (
	assignment = regexp.MustCompile(`(?:^|[\s;("'])((?:export|declare -\w*x\w*) +)?([A-Za-z_]\w*)=(\S*)$`)
	givesEntry = regexp.MustCompile(`(?i)taint|toleration|\b(effect|operator|value)["']?:`)
)

// shellShares reports whether a fix lies in the value of a shell variable that more than its entries use.
func (p *planner) shellShares(fix model.Fix, entries int) bool {
	file := fix.Span.File()
	text := p.text(file)
	content, start := text.Content, text.Offset(fix.Span.Line, fix.Span.Column)
	before := content[lineStart(content, start):start]
	if !strings.Contains(before, "=") {
		return false
	}
	match := assignment.FindStringSubmatch(before)
	if match == nil {
		return false
	}
	exported, name, value := match[1] != "", match[2], match[3]
	if holdsItsFlag := words.MentionsLowercaseTaint(value); holdsItsFlag {
		return false
	}
	if !p.affords(file) {
		return true
	}
	references := regexp.MustCompile(`\$\{?[!#]?`+name+`\b`).FindAllStringIndex(content, -1)
	for _, at := range references {
		if exported || !givesEntry.MatchString(commandBefore(content, at[0])) {
			return true
		}
	}
	return len(references) > entries
}

// commandBefore returns the text from the start of a command, which may be on a continued line, up to an offset.
func commandBefore(content string, offset int) string {
	start := lineStart(content, offset)
	for start > 0 && strings.HasSuffix(strings.TrimSuffix(content[:start-1], "\r"), `\`) {
		start = lineStart(content, start-1)
	}
	command := content[start:offset]
	return command[strings.LastIndexAny(command, ";&")+1:]
}
