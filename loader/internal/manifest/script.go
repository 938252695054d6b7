package manifest

import (
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/words"
	"github.com/kubetaint/kubetaint/loader/internal/pools"
	"github.com/kubetaint/kubetaint/loader/internal/shell"
)

// SurveyScript finds the topics of a shell script.
func SurveyScript(content string) Topics {
	if pools.InScript(content) || strings.Contains(content, "apiVersion") && pools.Mentioned(content) {
		return Entries | Cluster
	}
	if words.MentionsTolerations(content) {
		return Entries
	}
	return 0
}

// Script reads a script's commands, and the manifests in its here-documents. Their workloads are not placed,
// since a script may change them, or the nodes, as it goes.
func (r Reader) Script(text *tree.Text) (result Result) {
	script, err := shell.Parse(text)
	if err != nil {
		if MentionsEntries(text.Content) || pools.MakesNodes(text.Content) {
			result.Problems = []model.Problem{{Span: err.Span, Message: "this script is not read: " + err.Message, Broken: err.Limit}}
		}
		return result
	}
	result.Contents = pools.Script(script, nil)
	for _, document := range script.Documents {
		if strings.Contains(document.Content, "apiVersion") {
			inner := r.Text(document)
			for _, object := range inner.Objects {
				object.Pods = nil
			}
			inner.Problems = slices.DeleteFunc(inner.Problems, func(problem model.Problem) bool { return problem.Broken && !problem.Limit })
			result.Add(inner.Contents)
		}
	}
	return result
}
