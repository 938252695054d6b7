// Package pools reads node pools and their taints from the formats that declare them.
package pools

import (
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
)

// Mentioned reports whether a document may declare a pool. It errs towards yes.
func Mentioned(content string) bool {
	return tree.MentionsKind(content, func(kind string) bool { return kind == "Node" || kind == "NodeList" })
}

// Read returns the pools that an object declares.
func Read(object *model.Object, root *tree.Node) model.Contents {
	if object.APIVersion != "v1" || object.Kind != "Node" {
		return model.Contents{}
	}
	pair, _ := root.Get("spec").Pair("taints")
	list := entry.Dialect{}.Taints(pair)
	list.Owner, list.Ignore = object.ObjectRef, object.Ignore
	pool := &model.Pool{
		Name: object.Name, Format: model.NodeFormat, Span: object.Span, LabelsKnown: model.Closed,
		Labels: map[string]string{}, Cordoned: root.Get("spec", "unschedulable").True(),
	}
	for _, label := range root.Get("metadata", "labels").Fields() {
		pool.Labels[label.Key.Text] = label.Value.Scalar()
	}
	pool.Add(list)
	return model.Contents{Pools: []*model.Pool{pool}, TaintLists: []model.TaintList{list}}
}
