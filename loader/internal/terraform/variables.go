package terraform

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/pools"
)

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
