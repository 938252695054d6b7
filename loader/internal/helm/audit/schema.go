package audit

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/helm/chart"
	"github.com/kubetaint/kubetaint/loader/internal/helm/values"
)

// valuesSchema is a chart's values.schema.json. It is nil if that does not compile, or refers to another file.
type valuesSchema struct{ *jsonschema.Schema }

func compileSchema(text *tree.Text) valuesSchema {
	const name = "file:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text.Content))
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // it loads nothing, from the disk or the network
	if err != nil || compiler.AddResource(name, document) != nil {
		return valuesSchema{}
	}
	schema, _ := compiler.Compile(name)
	return valuesSchema{schema}
}

// applySchemas checks that the schemas take a correct list for each value that a template prints whole.
func (a *Auditor) applySchemas(sound []site) {
	isDone := map[string]bool{}
	for _, s := range sound {
		path := s.probe.path
		if isDone[s.probe.key] || s.probe.declared == tree.String || values.IsInList(path) || slices.Contains(path, standIn) {
			continue
		}
		isDone[s.probe.key] = true
		for _, scope := range a.release.Chart.Reads().Scopes {
			at := slices.IndexFunc(scope.Files, func(file *chart.File) bool { return file.Name == "values.schema.json" })
			if at >= 0 && values.HasPrefix(path, scope.Prefix) {
				a.applySchema(s, scope.Files[at], path[len(scope.Prefix):])
			}
		}
	}
}

func (a *Auditor) applySchema(s site, file *chart.File, path []string) {
	list, setAt := s.probe.set().Value, model.Span{}
	if node := a.release.Values.Effective(s.probe.path); node.Is(tree.List) && !node.Empty() {
		written := readList(a.release, node, node)
		if slices.ContainsFunc(written.Entries, func(e model.Toleration) bool { return !e.Known() }) {
			return
		}
		list, setAt = values.Plain(node, nil), node.Span
	} else if !a.isAuthors(s) {
		return
	}
	schema := chart.Derived(file, compileSchema)
	if schema.Schema == nil {
		return
	}
	for _, step := range slices.Backward(path) {
		list = map[string]any{step: list}
	}
	failure, _ := errors.AsType[*jsonschema.ValidationError](schema.Validate(list))
	if refusal := refusalAt(failure, path); refusal != nil {
		broken := s.blame("Helm refuses it, because of this rule of the schema: "+refusal.ErrorKind.LocalizedString(message.NewPrinter(language.English)),
			"have the schema take a list of objects there")
		broken.Span, broken.SetAt = keywordSpan(file, refusal), setAt
		a.result.Breaks = append(a.result.Breaks, broken)
	}
}

// refusalAt returns the rule that refuses the value at a path. Only that value was given, so what is said of others does not count.
func refusalAt(failure *jsonschema.ValidationError, path []string) *jsonschema.ValidationError {
	if failure == nil {
		return nil
	}
	switch rule := failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range failure.Causes {
			if refusal := refusalAt(cause, path); refusal != nil {
				return refusal
			}
		}
		return nil
	case *kind.AdditionalProperties:
		if depth := len(failure.InstanceLocation); depth < len(path) && slices.Contains(rule.Properties, path[depth]) {
			return failure
		}
	}
	if values.HasPrefix(failure.InstanceLocation, path) {
		return failure
	}
	return nil
}

func keywordSpan(file *chart.File, refusal *jsonschema.ValidationError) model.Span {
	_, pointer, _ := strings.Cut(refusal.SchemaURL, "#")
	var steps []string
	for _, step := range strings.Split(pointer, "/")[1:] {
		step, _ = url.PathUnescape(step)
		steps = append(steps, strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
	}
	root, _ := file.Text().Parse()
	return root.Locate(append(steps, refusal.ErrorKind.KeywordPath()...)).Or(root.Locate(steps)).Or(file.Text().LineSpan(1).Near(""))
}
