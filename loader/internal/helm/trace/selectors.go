package trace

import (
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/helm/chart"
	"github.com/kubetaint/kubetaint/loader/internal/helm/render"
	"github.com/kubetaint/kubetaint/loader/internal/helm/values"
)

const (
	nodeSelector = "nodeSelector"
	nodeAffinity = "nodeAffinity"
	required     = "requiredDuringSchedulingIgnoredDuringExecution"
)

// renderedSelector is a nodeSelector, or the required part of a node affinity, in a render.
type renderedSelector struct {
	document  *render.Document
	path      []string
	key, node *tree.Node
	// sources are the values that may have given it, from the weakest to the strongest.
	sources []*writtenSelector
}

// placeSelectors moves the key of each selector that the release's own values gave to those values.
// Content and what the template reads nearly always tell which they are. If they do not, a render with markers does.
func placeSelectors(release *render.Release, documents []*render.Document) {
	if release.Bare {
		return
	}
	selectors := renderedSelectors(documents)
	if len(selectors) == 0 {
		return
	}
	written := writtenSelectors(release)
	reads := release.Chart.Reads()
	for _, selector := range selectors {
		for _, source := range written {
			if source.isPartOf(selector.node) && reads.Covers(reads.ByTemplate[selector.document.Template], source.path) {
				selector.sources = append(selector.sources, source)
			}
		}
	}
	selectors = slices.DeleteFunc(selectors, func(selector *renderedSelector) bool {
		return !slices.ContainsFunc(selector.sources, (*writtenSelector).isUsers)
	})
	narrowByMarkers(release, inDoubt(selectors))
	for _, selector := range selectors {
		if last := len(selector.sources) - 1; last >= 0 && selector.sources[last].isUsers() {
			selector.key.Span = selector.sources[last].span().Formerly(selector.key.Span)
		}
	}
}

func renderedSelectors(documents []*render.Document) []*renderedSelector {
	var selectors []*renderedSelector
	for _, document := range documents {
		for at := range document.Root.All() {
			isSelector := at.Name() == nodeSelector || isRequiredAffinity(at.Path)
			if isSelector && len(at.Node.Pairs) > 0 {
				selector := &renderedSelector{document: document, path: slices.Clone(at.Path), key: at.Key, node: at.Node}
				selectors = append(selectors, selector)
			}
		}
	}
	return selectors
}

func isRequiredAffinity(path []string) bool {
	last := len(path) - 1
	return last > 0 && path[last] == required && path[last-1] == nodeAffinity
}

// inDoubt returns the selectors that several values may have given, and those of one template that claim the same value.
func inDoubt(selectors []*renderedSelector) []*renderedSelector {
	type claim struct {
		template *chart.File
		source   *writtenSelector
	}
	claims := map[claim]int{}
	for _, selector := range selectors {
		for _, source := range selector.sources {
			claims[claim{selector.document.Template, source}]++
		}
	}
	var doubtful []*renderedSelector
	for _, selector := range selectors {
		if slices.ContainsFunc(selector.sources, func(source *writtenSelector) bool {
			return claims[claim{selector.document.Template, source}] > 1 || !slices.Equal(source.path, selector.sources[0].path)
		}) {
			doubtful = append(doubtful, selector)
		}
	}
	return doubtful
}

// namesSelector reports whether a key of values is, by its name, for a nodeSelector.
func namesSelector(key string) bool {
	return strings.Contains(strings.ToLower(strings.ReplaceAll(key, "_", "")), "nodeselector")
}

// valuesPath names a value in a way that the order of lists does not change.
func valuesPath(steps []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(steps), values.IsIndex), ".")
}
