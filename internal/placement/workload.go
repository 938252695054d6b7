package placement

import (
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/wellknown"
)

// Workload is a pod as it reaches the scheduler.
type Workload struct {
	Object *model.Object
	Pod    *model.Pod
	// Tolerations are the pod's own, then those that Kubernetes adds, in the order that decides evictions.
	Tolerations []model.Toleration
	// possible are tolerations that the pod may be given, and open means that it may be given any.
	possible []model.Toleration
	open     bool
	// terms are the alternatives of its selection, each with the nodeSelector in it.
	terms [][]need
}

// Admission knows the objects that add tolerations to other objects' pods.
type Admission struct {
	// classes and namespaces hold each declaration of a name, with its unit.
	classes, namespaces map[string][]declaration
	mutations           []model.Toleration
}

type declaration struct {
	unit   *model.Unit
	object *model.Object
	list   model.TolerationList
}

// NewAdmission looks through everything that was read.
func NewAdmission(input *model.Input) *Admission {
	a := &Admission{classes: map[string][]declaration{}, namespaces: map[string][]declaration{}}
	for _, unit := range input.Units {
		for _, object := range unit.Objects {
			d := declaration{unit: unit, object: object}
			for _, list := range object.Lists {
				if strings.HasSuffix(object.Group(), "kyverno.io") {
					a.mutations = append(a.mutations, list.Entries...)
				} else if !list.Filter {
					d.list = list
				}
			}
			if object.IsRuntimeClass() {
				a.classes[object.Name] = append(a.classes[object.Name], d)
			} else if object.Kind == "Namespace" {
				a.namespaces[object.Name] = append(a.namespaces[object.Name], d)
			}
		}
	}
	return a
}

// Workloads returns the pods of one of a unit's objects.
func (a *Admission) Workloads(unit *model.Unit, object *model.Object) []*Workload {
	var workloads []*Workload
	for i := range object.Pods {
		pod := &object.Pods[i]
		w := &Workload{Object: object, Pod: pod, open: pod.Completed, possible: slices.Clip(a.mutations)}
		w.addOwn()
		w.addDefaults()
		for _, resource := range pod.Resources {
			w.Tolerations = append(w.Tolerations, exists(resource, model.NoSchedule, ""))
		}
		a.addNamespace(w, unit)
		w.terms = compile(slices.Concat(pod.Selector, a.addClass(w, unit)), pod.Terms)
		workloads = append(workloads, w)
	}
	return workloads
}

func exists(key, effect, seconds string) model.Toleration {
	return model.Toleration{Key: model.Field{Text: key}, Operator: model.Field{Text: model.Exists}, Effect: model.Field{Text: effect}, Seconds: model.Field{Text: seconds}}
}

func (w *Workload) addOwn() {
	path := append(slices.Clip(w.Pod.Path), "tolerations")
	for _, list := range w.Object.Lists {
		if slices.Equal(list.Path, path) {
			w.Tolerations, w.open = slices.Clone(list.Entries), w.open || list.Open || len(list.Defects) > 0
		} else if !slices.ContainsFunc(w.Object.Pods, func(pod model.Pod) bool { return slices.Equal(pod.Path, list.Path[:max(len(list.Path)-1, 0)]) }) {
			w.possible = append(w.possible, list.Entries...) // its operator may hand these down
		}
	}
}

// IsDaemonSet reports whether the workload runs on every node that it fits.
func (w *Workload) IsDaemonSet() bool { return strings.HasSuffix(w.Object.Kind, "DaemonSet") }

func (w *Workload) addDefaults() {
	const prefix, defaultSeconds = "node.kubernetes.io/", "300"
	for _, key := range []string{wellknown.NotReady, wellknown.Unreachable} {
		if w.IsDaemonSet() {
			w.overwrite(exists(key, model.NoExecute, ""))
		} else if !slices.ContainsFunc(w.Tolerations, func(t model.Toleration) bool {
			return (t.Key.Is(key) || t.Key.Is("")) && (t.Effect.Is(model.NoExecute) || t.Effect.Is(""))
		}) {
			w.Tolerations = append(w.Tolerations, exists(key, model.NoExecute, defaultSeconds))
		}
	}
	for _, name := range []string{"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable", "network-unavailable"} {
		if w.IsDaemonSet() && (name != "network-unavailable" || w.Pod.HostNetwork) {
			w.overwrite(exists(prefix+name, model.NoSchedule, ""))
		}
	}
}

// overwrite adds an entry as the DaemonSet controller does: in place of those that match alike.
func (w *Workload) overwrite(entry model.Toleration) {
	found := false
	for i, t := range w.Tolerations {
		if t.Key.Is(entry.Key.Text) && t.Operator.Is(model.Exists) && t.Effect.Is(entry.Effect.Text) {
			w.Tolerations[i], found = entry, true
		}
	}
	if !found {
		w.Tolerations = append(w.Tolerations, entry)
	}
}

// nearest narrows declarations to the unit's own, or else to those that are deployed in one of its clusters.
func nearest(all []declaration, unit *model.Unit) []declaration {
	for _, near := range []func(declaration) bool{
		func(d declaration) bool { return d.unit == unit },
		func(d declaration) bool {
			return !d.unit.Base && slices.ContainsFunc(d.unit.Clusters, func(cluster *model.Cluster) bool { return slices.Contains(unit.Clusters, cluster) })
		},
	} {
		if slices.ContainsFunc(all, near) {
			return slices.DeleteFunc(slices.Clone(all), func(d declaration) bool { return !near(d) })
		}
	}
	return all
}

// add gives the pod what one declaration has for certain, or what several may have.
func (w *Workload) add(declarations []declaration, certain bool) {
	for _, d := range declarations {
		if w.open = w.open || d.list.Open || len(d.list.Defects) > 0; certain && len(declarations) == 1 {
			w.Tolerations = append(w.Tolerations, d.list.Entries...)
		} else {
			w.possible = append(w.possible, d.list.Entries...)
		}
	}
}

func (a *Admission) addNamespace(w *Workload, unit *model.Unit) {
	namespace := w.Object.Namespace
	if namespace != "" && !strings.ContainsAny(namespace, "${") {
		w.add(nearest(a.namespaces[namespace], unit), true)
		return
	}
	for _, declarations := range a.namespaces {
		w.add(declarations, false)
	}
}

// addClass returns what the pod's RuntimeClass adds to its selector.
func (a *Admission) addClass(w *Workload, unit *model.Unit) []model.Requirement {
	if w.Pod.RuntimeClass.Is("") {
		return nil
	}
	classes := nearest(a.classes[w.Pod.RuntimeClass.Text], unit)
	if w.add(classes, true); len(classes) == 1 {
		return classes[0].object.Selector
	}
	w.open = w.open || len(classes) == 0
	return []model.Requirement{{Operator: model.Undecided}}
}

// Tolerates says whether the pod tolerates a taint.
func (w *Workload) Tolerates(taint *model.Taint) Answer {
	answer := AnyTolerates(w.Tolerations, taint)
	if answer == No && (w.open || AnyTolerates(w.possible, taint) != No) {
		return Unknown
	}
	return answer
}

// Decider returns the entry that decides how long the pod stays under a NoExecute taint: the first that matches.
// The answer is No if none does.
func (w *Workload) Decider(taint *model.Taint) (*model.Toleration, Answer) {
	for i := range w.Tolerations {
		entry := &w.Tolerations[i]
		if answer := Tolerates(entry, taint); answer == Yes && !entry.Seconds.Unknown {
			return entry, Yes
		} else if answer != No {
			return nil, Unknown
		}
	}
	return nil, w.Tolerates(taint)
}
