package manifest

import (
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
)

// pods returns an object's whole pod templates.
func pods(object *model.Object, root *tree.Node) []model.Pod {
	if path := podSpecPath(object); path != nil {
		if spec := root.Get(path...); spec.Has("containers") {
			return []model.Pod{readPod(path, spec)}
		}
		return nil
	}
	if object.Kind == "" {
		return nil
	}
	var found []model.Pod
	root.Walk(func(at tree.Visit) bool {
		if skipsKey(object, at.Name(), len(at.Path)) || len(at.Path) > 0 && isManifest(at.Node) {
			return false
		}
		// A list of containers in a resource's own spec is of sidecars, which its operator completes.
		whole := at.Name() == "spec" && len(at.Path) > 2 && at.Path[0] == "spec" && at.Node.Get("containers", "0").Has("image")
		if whole && !slices.Contains(at.Path, "values") && !slices.Contains(at.Path, "mutate") {
			found = append(found, readPod(slices.Clone(at.Path), at.Node))
		}
		return !whole
	})
	return found
}

func readPod(path []string, _ *tree.Node) model.Pod {
	return model.Pod{Path: path}
}
