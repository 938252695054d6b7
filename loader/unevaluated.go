package loader

import (
	"regexp"
	"strings"
)

// writesTaint reports whether a file writes a key as a taint, in a language or at a place that is not evaluated.
// It reads every file again, so it is asked only before a key is called a typo.
func (l *load) writesTaint(key string) bool {
	const largest = 1 << 20
	written, asked := l.writtenTaints[key]
	if asked {
		return written
	}
	evaluated := map[string]bool{}
	for _, unit := range l.input.Units {
		for _, list := range unit.TaintLists {
			for _, taint := range list.Entries {
				// A platform may put a prefix before the key that is written.
				if taint.Key.Is(key) || strings.HasSuffix(taint.Key.Text, "/"+key) {
					evaluated[taint.Span.File()] = true
				}
			}
		}
	}
	if l.taintTexts == nil {
		l.taintTexts = map[string]string{}
		for _, path := range l.seen {
			if data, _ := l.fsys.ReadResolved(path); len(data) < largest && taintOpener.Match(data) {
				l.taintTexts[path] = string(data)
			}
		}
	}
	for path, content := range l.taintTexts {
		written = written || !evaluated[path] && spellsTaint(content, key)
	}
	l.writtenTaints[key] = written
	return written
}

var (
	// taintOpener matches the name of a field, a type, a function or a flag that takes taints, and kubectl's command.
	taintOpener = regexp.MustCompile(`(?:[^a-z]t|T|^t)(?:aint|AINT)\w*["']?[ \t]*[:=({\[]|-taints?[ =]|\btaint +no(?:des?)?\b`)
	remark      = regexp.MustCompile(`(?m)(^|\s)(#|//) .*`)
)

// spellsTaint reports whether a key stands, as a whole word, shortly after something that takes taints.
func spellsTaint(content, key string) bool {
	const reach = 600
	if !strings.Contains(content, key) {
		return false
	}
	word := regexp.MustCompile(`[^\w./-]` + regexp.QuoteMeta(key) + `[^\w./-]`)
	for _, at := range word.FindAllStringIndex(content, -1) {
		before := remark.ReplaceAllString(content[max(at[0]-reach, 0):at[0]+1], "")
		if last := strings.LastIndex(strings.ToLower(before), "toleration"); taintOpener.MatchString(before[max(last, 0):]) {
			return true
		}
	}
	return false
}
