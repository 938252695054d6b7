package terraform

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/deploy"
	"github.com/kubetaint/kubetaint/loader/internal/pools"
	"github.com/kubetaint/kubetaint/loader/internal/source"
)

var workloadTypes = map[string][2]string{
	"kubernetes_pod": {"v1", "Pod"}, "kubernetes_replication_controller": {"v1", "ReplicationController"},
	"kubernetes_deployment": {"apps/v1", "Deployment"}, "kubernetes_stateful_set": {"apps/v1", "StatefulSet"},
	"kubernetes_daemonset": {"apps/v1", "DaemonSet"}, "kubernetes_daemon_set": {"apps/v1", "DaemonSet"},
	"kubernetes_job": {"batch/v1", "Job"}, "kubernetes_cron_job": {"batch/v1", "CronJob"},
}

// manifestReader returns the reader for a type of resource that holds Kubernetes objects, or nil.
func manifestReader(kind string) func(*module, pools.Resource) {
	switch _, isWorkload := workloadTypes[strings.TrimSuffix(kind, "_v1")]; {
	case isWorkload:
		return (*module).workload
	case kind == "kubernetes_manifest":
		return func(m *module, r pools.Resource) { m.object(r, r.Body.Get("manifest")) }
	case kind == "kubectl_manifest":
		return (*module).yamlBody
	case kind == "helm_release":
		return (*module).release
	}
	return nil
}

func (m *module) object(r pools.Resource, root *tree.Node) {
	if root.Is(tree.Map) {
		result := m.Reader.Document(root)
		m.adopt(r, result.Contents)
		m.result.Deployers = append(m.result.Deployers, result.Deployers...)
	}
}

// adopt takes in a resource's objects. If it may have no instance, nothing is certain of its pools and pods.
func (m *module) adopt(r pools.Resource, contents model.Contents) {
	for _, pool := range contents.Pools {
		pool.Unknown = pool.Unknown || r.Uncertain
	}
	for _, object := range contents.Objects {
		for i := range object.Pods {
			object.Pods[i].Completed = object.Pods[i].Completed || r.Uncertain
		}
	}
	m.result.Add(contents)
}

func (m *module) yamlBody(r pools.Resource) {
	if body := r.Body.Get("yaml_body"); m.encoded[body] != nil {
		m.object(r, m.encoded[body])
	} else if body.Is(tree.String) {
		m.adopt(r, m.Reader.Text(body.Embedded()).Contents)
	}
}

func (m *module) workload(r pools.Resource) {
	names, root := workloadTypes[strings.TrimSuffix(r.Type, "_v1")], asManifest(r.Body, "")
	root.Set("apiVersion", tree.NewString(names[0], r.Span))
	root.Set("kind", tree.NewString(names[1], r.Span))
	m.object(r, root)
}

// repeatedBlocks are those that stand for a list in the manifest, with its name there.
var repeatedBlocks = map[string]string{
	"toleration": "tolerations", "container": "containers", "init_container": "initContainers",
	"node_selector_term": "nodeSelectorTerms", "match_expressions": "matchExpressions", "match_fields": "matchFields",
}

var snakeCase = regexp.MustCompile(`_[a-z]`)

// asManifest turns a block of the Kubernetes provider into the map that it stands for.
func asManifest(block *tree.Node, blockType string) *tree.Node {
	if !block.Is(tree.Map) {
		return block
	}
	node := &tree.Node{Kind: tree.Map, Span: block.Span}
	for _, pair := range block.Pairs {
		name, value := pair.Key.Text, pair.Value
		switch first := value.Get("0"); {
		case repeatedBlocks[name] != "" && value.Is(tree.List):
			value = &tree.Node{Kind: tree.List, Span: value.Span}
			for _, item := range pair.Value.Items {
				value.Items = append(value.Items, asManifest(item, name))
			}
		case value.Is(tree.List) && (first.Is(tree.Map) || first.Is(tree.Unknown) && !slices.Contains([]string{"command", "args", "values"}, name)):
			value = asManifest(first, name)
		case blockType == "toleration":
			value = tolerationField(name, value)
		}
		key := cmp.Or(repeatedBlocks[name], snakeCase.ReplaceAllStringFunc(name, func(part string) string { return strings.ToUpper(part[1:]) }))
		node.Pairs = append(node.Pairs, tree.Pair{Key: tree.NewString(key, pair.Key.Span), Value: value})
	}
	return node
}

// tolerationField converts as the provider does, for which every field is a string.
func tolerationField(name string, value *tree.Node) *tree.Node {
	converted := *value
	switch _, err := strconv.ParseInt(value.Text, 10, 64); {
	case name == "toleration_seconds" && err == nil:
		converted.Kind = tree.Number
	case name == "toleration_seconds" && value.Empty():
		converted.Kind = tree.Null
	case name != "toleration_seconds" && (value.Is(tree.Bool) || value.Is(tree.Number)):
		converted.Kind = tree.String
	}
	return &converted
}

// release checks the lists in a helm_release's values. A chart that is a folder is rendered with them.
func (m *module) release(r pools.Resource) {
	values, unfinished := &tree.Node{Kind: tree.Map, Span: r.Span}, r.Uncertain || r.Body.Has("postrender") || r.Body.Get("values").Undecided()
	for _, text := range r.Body.Get("values").Elements() {
		layer := m.decode(text)
		if unfinished = unfinished || layer.Undecided(); layer.Undecided() && text.Is(tree.String) {
			reader := m.Reader
			reader.Fragment = true
			m.result.Merge(reader.Text(text.Embedded()))
		}
		mergeValues(values, layer)
	}
	for _, key := range []string{"set", "set_list"} {
		unfinished = unfinished || r.Body.Get(key).Undecided()
		for _, set := range r.Body.Get(key).Elements() {
			unfinished = !setValue(values, set) || unfinished
		}
	}
	holder := &tree.Node{Kind: tree.Map, Span: r.Span}
	holder.Set("values", values)
	result := m.Reader.Values(holder)
	result.Objects[0].ObjectRef = model.ObjectRef{Kind: r.Type, Name: r.Name}
	m.result.Merge(result)
	if chart := r.Body.Get("chart"); chart.Is(tree.String) && source.IsFolder(m.resolve(chart)) {
		m.result.Deployers = append(m.result.Deployers, deploy.Deployer{
			Object: result.Objects[0].ObjectRef, Span: r.Span, Folder: m.resolve(chart), Values: values,
			ReleaseName: r.Body.Scalar("name"), Namespace: r.Body.Scalar("namespace"), Unfinished: unfinished,
		})
	}
}

func mergeValues(into, from *tree.Node) {
	for _, pair := range from.Fields() {
		if earlier := into.Get(pair.Key.Text); earlier.Is(tree.Map) && pair.Value.Is(tree.Map) {
			mergeValues(earlier, pair.Value)
		} else {
			pair.Value = pair.Value.Clone()
			put(into, pair)
		}
	}
}

var setStep = regexp.MustCompile(`\[(\d{1,3})\]|(?:\\.|[^.\[])+`)

// setValue applies one set block, typing its value as Helm does, and reports whether it could.
func setValue(values, set *tree.Node) bool {
	name, value := set.Get("name"), set.Get("value").Clone()
	if !name.Is(tree.String) || name.Undecided() || value == nil {
		return false
	}
	switch number, err := strconv.ParseInt(value.Text, 10, 64); {
	case value.Text == "" || value.Undecided():
	case set.Scalar("type") == "string" || set.Scalar("type") == "literal":
		value.Kind = tree.String
	case value.Text == "true" || value.Text == "false":
		value.Kind, value.Span = tree.Bool, value.Span.Near(`Helm reads it so unless the set has type = "string"`)
	case err == nil && strconv.FormatInt(number, 10) == value.Text:
		value.Kind = tree.Number
	}
	holder := values
	for _, step := range setStep.FindAllStringSubmatch(name.Text, -1) {
		key := strings.ReplaceAll(step[0], `\`, "")
		if position, err := strconv.Atoi(step[1]); err == nil {
			for holder.Kind, holder.Pairs, holder.Text = tree.List, nil, ""; len(holder.Items) <= position; {
				holder.Items = append(holder.Items, tree.NewUnknown(name.Span))
			}
			key = step[1]
		} else if holder.Kind, holder.Items, holder.Text = tree.Map, nil, ""; !holder.Has(key) {
			holder.Set(key, &tree.Node{Span: name.Span})
		}
		holder = holder.Get(key)
	}
	if holder != values {
		*holder = *value
	}
	return true
}
