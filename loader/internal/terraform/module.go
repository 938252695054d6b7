package terraform

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/pools"
	"github.com/kubetaint/kubetaint/loader/internal/source"
)

// module is one instance of a folder. Its variables and locals are worked out when they are first used.
type module struct {
	*evaluation
	*folder
	path   string
	given  map[string]func() *tree.Node
	values map[string]*tree.Node
	// name is that of the call that made it, and providers tells apart the calls that choose their own.
	name, providers string
	depth           int
	uncertain       bool
}

func (e *evaluation) newModule(path string) *module {
	return &module{evaluation: e, folder: e.folder(path), path: path, given: map[string]func() *tree.Node{}, values: map[string]*tree.Node{}}
}

// named returns a variable or a local. One that depends on itself is unknown.
func (m *module) named(root, name string, span model.Span) *tree.Node {
	key := root + "." + name
	if value, known := m.values[key]; known {
		return value
	}
	m.values[key] = tree.NewUnknown(span)
	if expression := m.locals[name]; root == "local" && expression != nil {
		m.values[key] = scope{module: m}.value(expression)
	} else if declaration := m.variables[name]; root == "var" && declaration != nil {
		m.values[key] = cmp.Or(m.variable(name, declaration.Attributes), m.values[key])
	}
	return m.values[key]
}

func (m *module) variable(name string, declaration hclsyntax.Attributes) (value *tree.Node) {
	s := scope{module: m}
	if given := m.given[name]; given != nil {
		value = given()
	}
	if fallback := declaration["default"]; fallback != nil && (value == nil || value.Is(tree.Null) && declaration["nullable"] != nil) {
		value = s.value(fallback.Expr)
	}
	if declared := declaration["type"]; declared != nil && value != nil {
		return s.withDefaults(value, declared.Expr)
	}
	return value
}

// withDefaults fills in the optional attributes that a type declares.
func (s scope) withDefaults(value *tree.Node, declared hcl.Expression) *tree.Node {
	call, isCall := declared.(*hclsyntax.FunctionCallExpr)
	if !isCall || len(call.Args) == 0 || !value.Is(tree.Map) && !value.Is(tree.List) {
		return value
	}
	if call.Name == "optional" {
		return s.withDefaults(value, call.Args[0])
	}
	filled := &tree.Node{Kind: value.Kind, Span: value.Span, Items: slices.Clone(value.Items), Pairs: slices.Clone(value.Pairs)}
	s.sets[filled] = call.Name == "set"
	attributes, isObject := call.Args[0].(*hclsyntax.ObjectConsExpr)
	if !isObject {
		for i, item := range filled.Items {
			filled.Items[i] = s.withDefaults(item, call.Args[0])
		}
		for i, pair := range filled.Pairs {
			filled.Pairs[i].Value = s.withDefaults(pair.Value, call.Args[0])
		}
		return filled
	}
	s.reportDropped(value, attributes)
	for _, attribute := range attributes.Items {
		pair, found := filled.Pair(s.key(attribute.KeyExpr).Text)
		if !found {
			pair = tree.Pair{Key: s.key(attribute.KeyExpr), Value: &tree.Node{Span: value.Span}}
		}
		if optional, ok := attribute.ValueExpr.(*hclsyntax.FunctionCallExpr); ok && len(optional.Args) == 2 && pair.Value.Is(tree.Null) {
			pair.Value = s.value(optional.Args[1])
		}
		pair.Value = s.withDefaults(pair.Value, attribute.ValueExpr)
		put(filled, pair)
	}
	return filled
}

// reportDropped finds taints under a name that an object's type lacks, which Terraform drops without a word.
func (s scope) reportDropped(value *tree.Node, attributes *hclsyntax.ObjectConsExpr) {
	var declared []string
	for _, attribute := range attributes.Items {
		declared = append(declared, s.key(attribute.KeyExpr).Text)
	}
	s.result.Add(pools.Dropped(value, declared))
}

// put adds a pair to a map, in place of one with its key.
func put(node *tree.Node, pair tree.Pair) {
	if index := slices.IndexFunc(node.Pairs, func(other tree.Pair) bool { return other.Key.Text == pair.Key.Text }); index >= 0 && !pair.Key.Undecided() {
		node.Pairs[index] = pair
	} else {
		node.Pairs = append(node.Pairs, pair)
	}
}

// instance is one of those that for_each or count makes.
type instance struct {
	scope
	suffix    string
	uncertain bool
}

func (m *module) instances(body *hclsyntax.Body) (instances []instance) {
	s := scope{module: m}
	if forEach := body.Attributes["for_each"]; forEach != nil {
		collection := s.value(forEach.Expr)
		for _, pair := range s.entries(collection, true) {
			uncertain := pair.Key.Undecided()
			instances = append(instances, instance{s.with("each", iterator(pair)), suffix(pair.Key, "[%q]"), uncertain})
		}
		return instances
	}
	count := body.Attributes["count"]
	if count == nil {
		return []instance{{scope: s}}
	}
	value := s.value(count.Expr)
	number, err := strconv.Atoi(value.Text)
	if number > maxCount {
		stop(value.Span, "its count expands past the limit of %d instances", maxCount)
	}
	for i := 0; i < number || err != nil && i == 0; i++ {
		index, holder := value, &tree.Node{Kind: tree.Map}
		if s.step(count.Expr); err == nil {
			index = &tree.Node{Kind: tree.Number, Text: strconv.Itoa(i), Span: value.Span}
		}
		holder.Set("index", index)
		instances = append(instances, instance{s.with("count", holder), suffix(index, "[%s]"), err != nil})
	}
	return instances
}

func suffix(key *tree.Node, format string) string {
	if key.Undecided() {
		return ""
	}
	return fmt.Sprintf(format, key.Text)
}

func iterator(pair tree.Pair) *tree.Node {
	holder := &tree.Node{Kind: tree.Map, Span: pair.Value.Span}
	holder.Set("key", pair.Key)
	holder.Set("value", pair.Value)
	return holder
}

func (m *module) read() {
	for _, block := range m.blocks {
		switch {
		case block.Type == "module" && len(block.Labels) == 1:
			m.call(block)
		case (block.Type == "resource" || block.Type == "data") && len(block.Labels) == 2:
			m.resource(block)
		}
	}
}

func (m *module) call(block *hclsyntax.Block) {
	from := block.Body.Attributes["source"]
	if from == nil {
		return
	}
	address := scope{module: m}.value(from.Expr)
	for _, each := range m.instances(block.Body) {
		if !strings.HasPrefix(address.Text, ".") {
			m.result.Add(pools.Terraform(m.describe("module", block, each, each.body(block.Body))))
			continue
		}
		path, err := m.Area.Resolve(filepath.Join(m.path, address.Text))
		if err != nil {
			m.result.Problems = append(m.result.Problems, source.Unreadable(address.Span, strconv.Quote(address.Text), err))
			return
		}
		if m.depth == maxModules {
			stop(address.Span, "its modules nest past the limit of %d", maxModules)
		}
		inner := m.newModule(path)
		inner.name, inner.depth, inner.uncertain = m.qualify(block.Labels[0]+each.suffix), m.depth+1, m.uncertain || each.uncertain
		inner.providers = m.providers
		if block.Body.Attributes["providers"] != nil || slices.ContainsFunc(inner.blocks, func(b *hclsyntax.Block) bool { return b.Type == "provider" }) {
			inner.providers = inner.name
		}
		for name, argument := range block.Body.Attributes {
			inner.given[name] = func() *tree.Node { return each.value(argument.Expr) }
		}
		inner.read()
	}
}

func (m *module) qualify(name string) string { return strings.TrimPrefix(m.name+"."+name, ".") }

func (m *module) describe(kind string, block *hclsyntax.Block, each instance, body *tree.Node) pools.Resource {
	return pools.Resource{
		Type: kind, Name: m.qualify(block.Labels[len(block.Labels)-1] + each.suffix), Span: m.span(block.DefRange()),
		Body: body, Uncertain: m.uncertain || each.uncertain,
	}
}

// scriptArguments hold what a machine runs, in resources of any type.
var scriptArguments = []string{"user_data", "user_data_base64", "custom_data", "metadata_startup_script", "command", "inline"}

func (m *module) resource(block *hclsyntax.Block) {
	kind, body := block.Labels[0], block.Body
	read := manifestReader(kind)
	whole := block.Type == "resource" && (pools.Declares(kind) || read != nil)
	if m.isGroupTemplate(block) {
		return
	}
	if !whole {
		if body = scriptsOf(body, strings.HasSuffix(kind, "cloudinit_config")); len(body.Attributes)+len(body.Blocks) == 0 {
			return
		}
	}
	for _, each := range m.instances(block.Body) {
		resource := m.describe(kind, block, each, each.body(body))
		provider := m.providers
		if chosen := body.Attributes["provider"]; chosen != nil {
			provider += "/" + m.written(chosen.Expr.Range())
		}
		resource.Body.Set("provider", tree.NewString(provider, resource.Span))
		if kind == "aws_eks_node_group" && len(resource.Body.Get("launch_template").Elements()) > 0 {
			resource.UserData = m.launchUserData(block, each)
		}
		if whole && read != nil {
			read(m, resource)
			continue
		}
		if !whole {
			resource.Type = "resource " + kind
		}
		m.result.Add(pools.Terraform(resource))
	}
}

// scriptsOf returns a body with only its user data and commands.
func scriptsOf(body *hclsyntax.Body, withContent bool) *hclsyntax.Body {
	kept := &hclsyntax.Body{Attributes: maps.Clone(body.Attributes), SrcRange: body.SrcRange}
	maps.DeleteFunc(kept.Attributes, func(name string, _ *hclsyntax.Attribute) bool {
		return !slices.Contains(scriptArguments, name) && (name != "content" || !withContent)
	})
	for _, block := range body.Blocks {
		if inner := *block; block.Type == "provisioner" || block.Type == "part" {
			inner.Body = scriptsOf(block.Body, withContent)
			kept.Blocks = append(kept.Blocks, &inner)
		}
	}
	return kept
}
