package helm

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
)

// defaultKubeVersion matches the Kubernetes libraries. Helm's own default, outside its release builds, is 1.20.
const defaultKubeVersion = "v1.37.0"

// variant is how one render differs from the real one.
type variant struct {
	marks *marks
	// only limits the templates that are run, if it is not nil. The others give their definitions and no output.
	only      map[*file]bool
	overrides []override
	// rewritten holds other text for some templates.
	rewritten map[*file]string
}

// document is one document of a render.
type document struct {
	id       documentID
	template *file
	// root is nil if err says why the document does not parse; faultLine is then the rendered line at fault.
	root      *tree.Node
	err       *tree.Error
	faultLine string
}

// documentID finds the same document in another render. Names will not do, as they may depend on checksums.
type documentID struct {
	output string
	index  int
}

// failure is why Helm gave up on a render.
type failure struct {
	// template is the one being rendered, and span the line at fault, which may be in a helper.
	template *file
	span     model.Span
	reason   string
	// demanded means that the chart itself refused, with required or fail.
	demanded, parsing, limit bool
}

func (r *release) render(v variant) ([]*document, *failure) {
	origins := map[*chart.File]*file{}
	top := r.instantiate(r.chart, v, origins)
	if r.stubs != "" {
		top.Templates = append(top.Templates, &chart.File{Name: "templates/_absent.tpl", Data: []byte(r.stubs)})
	}
	values, err := r.renderValues(top, v)
	if err != nil {
		return nil, &failure{reason: err.Error()}
	}
	templates := map[string]*file{}
	nameTemplates(top, origins, templates)
	outputs, err := engine.Engine{LintMode: r.lenient}.Render(top, values)
	if err != nil {
		return nil, explain(err, templates)
	}
	var documents []*document
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		// Helm splits at any line that starts with three dashes, and trims each part.
		for index, content := range strings.Split("\n"+outputs[name], "\n---") {
			if parsed := r.parse(strings.TrimSpace(content), v.marks); parsed != nil {
				parsed.id, parsed.template = documentID{name, index}, templates[name]
				documents = append(documents, parsed)
			}
		}
	}
	return documents, nil
}

func (r *release) parse(content string, marks *marks) *document {
	content, suffixes := marks.strip(content)
	if !r.Reader.Wants(content) && (!r.Named || strings.Contains(content, "kind: CustomResourceDefinition")) {
		return nil
	}
	text := tree.NewText(content, &model.Source{})
	root, err := text.Parse()
	if err != nil {
		return &document{err: err, faultLine: text.Line(err.Span.Line)}
	}
	if !root.Is(tree.Map) || !r.Reader.Wants(content) {
		return nil
	}
	return &document{root: marks.resolve(root, text, suffixes)}
}

func (r *release) instantiate(b *bundle, v variant, origins map[*chart.File]*file) *chart.Chart {
	metadata := *b.metadata
	metadata.Dependencies = nil
	for _, dependency := range b.metadata.Dependencies {
		copied := *dependency
		metadata.Dependencies = append(metadata.Dependencies, &copied)
	}
	instance := &chart.Chart{Metadata: &metadata, Values: valuesMap(r.defaults(b), v.marks)}
	add := func(name string, data []byte, origin *file) {
		if text, found := v.rewritten[origin]; found && data != nil {
			data = []byte(steady(text))
		}
		if r.lenient {
			data = standIn(data)
		}
		template := &chart.File{Name: name, Data: data}
		instance.Templates, origins[template] = append(instance.Templates, template), origin
	}
	for _, template := range b.templates {
		switch failed := r.dropped[template]; {
		case failed != nil && failed.parsing:
		case template.isPartial() || failed == nil && (v.only == nil || v.only[template]):
			add(template.name, v.marks.template(template), template)
		default:
			// Other templates may include this one for a checksum, or use what it defines.
			add(template.name, nil, template)
			if strings.Contains(template.text().Content, "define ") {
				add(path.Join(path.Dir(template.name), "_"+path.Base(template.name)), v.marks.template(template), template)
			}
		}
	}
	for _, other := range b.others {
		instance.Files = append(instance.Files, &chart.File{Name: other.name, Data: v.marks.file(other)})
	}
	for _, sub := range b.subcharts {
		instance.AddDependency(r.instantiate(sub, v, origins))
	}
	return instance
}

func (r *release) renderValues(top *chart.Chart, v variant) (chartutil.Values, error) {
	user, err := r.userValues(v.marks)
	if err != nil {
		return nil, err
	}
	for _, override := range slices.Concat(r.setAside, v.overrides) {
		override.apply(user)
	}
	if err := chartutil.ProcessDependenciesWithMerge(top, user); err != nil {
		return nil, err
	}
	version, err := chartutil.ParseKubeVersion(cmp.Or(r.KubeVersion, defaultKubeVersion))
	if err != nil {
		return nil, err
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *version, slices.Concat(capabilities.APIVersions, r.APIVersions)
	options := chartutil.ReleaseOptions{
		Name: cmp.Or(r.ReleaseName, "release-name"), Namespace: cmp.Or(r.Namespace, "default"), Revision: 1, IsInstall: true,
	}
	// Schema validation is skipped because it would fetch remote references.
	return chartutil.ToRenderValuesWithSchemaValidation(top, user, options, capabilities, true)
}

// nameTemplates records each template under the name of its output, which aliases have a say in.
func nameTemplates(instance *chart.Chart, origins map[*chart.File]*file, names map[string]*file) {
	for _, template := range instance.Templates {
		names[path.Join(instance.ChartFullPath(), template.Name)] = origins[template]
	}
	for _, sub := range instance.Dependencies() {
		nameTemplates(sub, origins, names)
	}
}

var errorPlace = regexp.MustCompile(`(?:template: |\()([^\s:("]+/templates/[^:"]+):(\d+)`)

// explain boils Helm's chain of errors down to a line and a reason. The rest of the chain may quote secret values.
func explain(err error, templates map[string]*file) *failure {
	message := err.Error()
	failed := &failure{
		reason:   message,
		demanded: strings.HasPrefix(message, "execution error at"),
		parsing:  strings.HasPrefix(message, "parse error"),
		limit:    strings.Contains(message, "nested reference name") || strings.Contains(message, "maximum template depth"),
	}
	for _, match := range errorPlace.FindAllStringSubmatch(message, 100) {
		if template := templates[match[1]]; template != nil {
			line, _ := strconv.Atoi(match[2])
			failed.template, failed.span = cmp.Or(failed.template, template), template.text().LineSpan(line)
		}
	}
	switch last := strings.LastIndex(message, ">: "); {
	case failed.limit:
		failed.reason = "a template includes itself past Helm's limit of 1000 levels"
	case failed.demanded || failed.parsing:
		_, failed.reason, _ = strings.Cut(message, "): ")
	case strings.Contains(message, "cannot parse template"):
		failed.reason = "a value given to tpl is not a valid template: " + message[strings.LastIndex(message, ": ")+2:]
	case last >= 0:
		failed.reason = message[last+3:]
	}
	failed.reason = strings.Join(strings.Fields(failed.reason), " ")
	if runes := []rune(failed.reason); len(runes) > 200 {
		failed.reason = fmt.Sprintf("%s…", string(runes[:200]))
	}
	return failed
}
