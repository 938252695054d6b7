package pools

import (
	"cmp"
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
)

func bootstrapAt(path string) func(*builder, *tree.Node) {
	return func(b *builder, root *tree.Node) {
		spec := root.At(path).Value
		b.bootstrap(b.only(model.Open), spec, spec.Has("initConfiguration") || spec.Get("joinConfiguration").Has("controlPlane"))
		b.strays(root, path+".joinConfiguration.nodeRegistration.taints")
	}
}

func controlPlaneAt(path string) func(*builder, *tree.Node) {
	return func(b *builder, root *tree.Node) {
		spec, d := root.At(path).Value, b.only(model.Open)
		d.machineTaints(spec.At("machineTemplate.spec.taints"))
		d.machineTaints(spec.At("machineTemplate.taints"))
		b.bootstrap(d, spec.Get("kubeadmConfigSpec"), true)
	}
}

// bootstrap gives a pool the taints of the nodes that join it, or else those of the first node.
func (b *builder) bootstrap(d draft, spec *tree.Node, isControlPlane bool) {
	listed := d.registration(spec.Get("joinConfiguration"))
	first := draft{&model.Pool{Labels: d.Labels}, b}
	if !listed {
		first = d
	}
	if listed = first.registration(spec.Get("initConfiguration")) || listed; isControlPlane {
		d.controlPlane(!listed, b.span)
	}
}

// machines makes a pool of each list of machine taints. Without one, an object's nodes are those of its bootstrap object.
func machines(b *builder, root *tree.Node) {
	autoscalerAnnotation(b, root)
	root.Get("spec").Walk(func(at tree.Visit) bool {
		if at.Name() == "taints" && !at.Node.Empty() {
			name := cmp.Or(known(at.Parent.Get("name")), known(at.Parent.Get("class")))
			b.pool(name, at.Key.Span, model.Open).machineTaints(tree.Pair{Key: at.Key, Value: at.Node})
		}
		return !slices.Contains([]string{"taints", "variables", "patches"}, at.Name())
	})
}

func (d draft) machineTaints(pair tree.Pair) { d.add(machineDialect.Taints(pair)) }

func azureMachinePool(d draft, root *tree.Node) {
	d.azurePriority(root.At("spec.scaleSetPriority"))
}

func (d draft) azurePriority(priority tree.Pair) {
	const key = "kubernetes.azure.com/scalesetpriority"
	if d.Unknown = d.Unknown || priority.Value.Undecided(); priority.Value.Scalar() == "Spot" {
		d.label(key, "spot")
		d.Imply(key, "spot", model.NoSchedule, priority.Span())
	} else if !d.Unknown {
		d.Requirements = append(d.Requirements, model.Requirement{Key: key, Operator: "NotIn", Values: []string{"spot"}})
	}
}
