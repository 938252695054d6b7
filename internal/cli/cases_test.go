package cli

import (
	"net"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/tools/txtar"
)

// A case is a txtar archive. Its header may have these lines:
//
//	args: ARGUMENTS              the default is "."
//	want: LEVEL RULE FILE:LINE   for a line that cannot hold a comment
//	anywhere: RULE               a rule that must fire somewhere
//	says: TEXT                   what some message or hint must contain
//
// In its files, a trailing comment expects a finding and is cut before the run:
//
//	# want LEVEL RULE    exactly one, on this line or one nested under it; near it, for a template action
//	# at LEVEL RULE      exactly one, on this very line and not approximate
//	# may RULE           allowed, and not required
//
// "A|B" takes either rule. Any other error or warning fails the case, as does any other note
// in a case that uses "at". @SERVER@ is a local listener, which must not be contacted.
var marker = regexp.MustCompile(`\s*# (?:(want|at) (error|warning|note)|may) ([a-z][a-z|/_-]*)\s*$`)

type expectation struct {
	level, rule, file string
	first, last       int
	exact             bool
}

func (e expectation) meets(f finding) bool {
	return slices.Contains(strings.Split(e.rule, "|"), f.Rule) && (e.level == "" || e.level == f.Severity) &&
		(e.file == "" || e.file == f.File && e.first <= f.Line && f.Line <= e.last) && (!e.exact || !f.Approximate)
}

type testCase struct {
	files           files
	arguments, says []string
	expectations    []expectation
}

func eachCase(t *testing.T, run func(t *testing.T, c testCase)) {
	paths, err := filepath.Glob("../../testdata/cases/*/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path))+"/"+strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			address, contacts := listen(t)
			run(t, parseCase(strings.ReplaceAll(read(t, path), "@SERVER@", address)))
			if contacts.Load() > 0 {
				t.Error("it opened a network connection")
			}
		})
	}
}

// listen counts the connections to a new port on loopback.
func listen(t *testing.T) (string, *atomic.Int32) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	var contacts atomic.Int32
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			contacts.Add(1)
			_ = connection.Close()
		}
	}()
	return listener.Addr().String(), &contacts
}

func parseCase(text string) testCase {
	archive := txtar.Parse([]byte(text))
	c := testCase{files: files{}, arguments: []string{"."}}
	for line := range strings.Lines(string(archive.Comment)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch words := strings.Fields(value); key {
		case "args":
			c.arguments = words
		case "says":
			c.says = append(c.says, value)
		case "anywhere":
			c.expectations = append(c.expectations, expectation{rule: value})
		case "want":
			file, number, _ := strings.Cut(words[2], ":")
			line, _ := strconv.Atoi(number)
			c.expectations = append(c.expectations, expectation{level: words[0], rule: words[1], file: file, first: line, last: line})
		}
	}
	for _, file := range archive.Files {
		lines := strings.Split(string(file.Data), "\n")
		clean := slices.Clone(lines)
		for i := range clean {
			clean[i] = marker.ReplaceAllString(clean[i], "")
		}
		c.files[file.Name] = strings.Join(clean, "\n")
		for i, line := range lines {
			match := marker.FindStringSubmatch(line)
			if match == nil {
				continue
			}
			e := expectation{match[2], match[3], file.Name, i + 1, i + 1, match[1] == "at"}
			if !e.exact && strings.Contains(line, "{{") {
				e.first, e.last = i-2, i+4
			} else if !e.exact {
				e.last = lastNestedLine(clean, i)
			}
			c.expectations = append(c.expectations, e)
		}
	}
	return c
}

func lastNestedLine(lines []string, index int) int {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	item := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "- ") }
	opensList := strings.HasSuffix(lines[index], ":") && !item(lines[index])
	last := index
	for i := index + 1; i < len(lines); i++ {
		if depth := indent(lines[i]) - indent(lines[index]); depth > 0 || depth == 0 && opensList && item(lines[i]) {
			last = i
		} else if strings.TrimSpace(lines[i]) != "" {
			break
		}
	}
	return last + 1
}

func TestCases(t *testing.T) {
	eachCase(t, func(t *testing.T, c testCase) {
		folder := c.files.write(t)
		got := execute(folder, "", append(c.arguments, "--format", "json")...)
		report := decode[lintReport](t, got)
		c.check(t, report.Findings)
		if failing := report.Summary.Errors+report.Summary.Warnings > 0; failing != (got.code == exitFindings) {
			t.Errorf("exit %d with %+v", got.code, report.Summary)
		}
		if full := lintJSON(t, folder, append(c.arguments, "--exhaustive")...); !reflect.DeepEqual(full.Findings, report.Findings) {
			t.Errorf("a shortcut changed the findings from %q to %q", full.places(), report.places())
		}
	})
}

func (c testCase) check(t *testing.T, findings []finding) {
	for _, e := range c.expectations {
		hits := len(slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return !e.meets(f) }))
		if e.level != "" && hits != 1 || e.file == "" && hits == 0 {
			t.Errorf("%d findings meet %+v among %q", hits, e, lintReport{Findings: findings}.places())
		}
	}
	strict := slices.ContainsFunc(c.expectations, func(e expectation) bool { return e.exact })
	said := ""
	for _, f := range findings {
		said += f.Message + " " + f.Hint + "\n"
		if (strict || f.Severity != "note") && !slices.ContainsFunc(c.expectations, func(e expectation) bool { return e.meets(f) }) {
			t.Errorf("unexpected %s %s at %s:%d: %s", f.Severity, f.Rule, f.File, f.Line, f.Message)
		}
	}
	contains(t, said, c.says...)
}
