package manifest

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
)

// Annotations that hold tolerations as JSON.
const (
	oldAnnotation      = "scheduler.alpha.kubernetes.io/tolerations"
	defaultTolerations = "scheduler.alpha.kubernetes.io/defaultTolerations"
	allowedTolerations = "scheduler.alpha.kubernetes.io/tolerationsWhitelist"
)

// namespaceLists reads the annotations by which a namespace gives or allows tolerations.
func (s scanner) namespaceLists(root *tree.Node) {
	if s.object.Kind != "Namespace" || s.object.Group() != "" {
		return
	}
	for _, name := range []string{defaultTolerations, allowedTolerations} {
		pair, _ := root.Get("metadata", "annotations").Pair(name)
		text := pair.Value
		path := []string{"metadata", "annotations", name}
		// The scan took a YAML list here for a list in its own right.
		s.object.Lists = slices.DeleteFunc(s.object.Lists, func(list model.TolerationList) bool { return slices.Equal(list.Path, path) })
		if text.Is(tree.Null) || text.Is(tree.String) && text.Empty() {
			continue
		}
		fault := "it is " + text.Kind.String()
		if text.Is(tree.String) {
			fault = "it is not valid JSON"
			if parsed, err := text.Embedded().Parse(); err == nil && json.Valid([]byte(text.Text)) {
				if parsed.Is(tree.List) || parsed.Is(tree.Null) {
					s.add(path, tree.Pair{Key: pair.Key, Value: parsed}).Filter = name == allowedTolerations
					continue
				}
				fault = "the JSON is " + parsed.Kind.String()
			}
		}
		list := model.TolerationList{Path: path, Span: pair.Key.Span, Open: true}
		if !text.Undecided() {
			list.Defects = []model.Defect{{
				Span:    pair.Span(),
				Message: fmt.Sprintf("the annotation %s must be a string that holds a JSON array, but %s", name, fault),
				Hint:    `write it like '[{"key": "pool", "operator": "Exists"}]'`,
			}}
		}
		s.object.Lists = append(s.object.Lists, list)
	}
}
