package model

import "strings"

// ObjectRef names an object in a report.
type ObjectRef struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// Via is the chart, release or overlay that rendered the object.
	Via string `json:"via"`
}

// String names the object in a sentence.
func (r ObjectRef) String() string { return strings.TrimSpace(r.Kind + " " + r.Name) }

// Object is one manifest, or one document of other YAML, in which case it has no kind.
type Object struct {
	ObjectRef
	APIVersion string
	// Span covers the kind line.
	Span      Span
	Lists     []TolerationList
	Misplaced []Defect
	Losses    []Loss
	Pods      []Pod
	// Ignore is the object's kubetaint/ignore annotation.
	Ignore *Ignore
}

// Pod is a whole pod template inside an object.
type Pod struct {
	// Path leads from the object's root to the pod spec.
	Path []string
}

// Ignore is a suppression, written as a comment or an annotation.
type Ignore struct {
	Span  Span
	Rules []string
}

// NewIgnore reads "RULE[,RULE] -- reason".
func NewIgnore(text string, span Span) *Ignore {
	names, _, _ := strings.Cut(text, "--")
	// Editors turn two dashes into a long one.
	names, _, _ = strings.Cut(strings.ReplaceAll(names, "–", "—"), "—")
	return &Ignore{Span: span, Rules: strings.Fields(strings.ReplaceAll(names, ",", " "))}
}

// Group returns the object's API group, which is empty for the core group.
func (o *Object) Group() string {
	group, _, found := strings.Cut(o.APIVersion, "/")
	if !found {
		return ""
	}
	return group
}

// IsRuntimeClass reports whether the object is a RuntimeClass.
func (o *Object) IsRuntimeClass() bool { return o.Kind == "RuntimeClass" && o.Group() == "node.k8s.io" }
