package pools

import (
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/wellknown"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
)

const (
	talosFormat   = "talos"
	talosNodeKind = "KubeNodeConfig"
	// talosMachineKind is that of a machine's whole configuration, as opposed to a patch of it.
	talosMachineKind = "Talos machine"
)

func isTalos(root *tree.Node) bool {
	machine := root.Get("machine")
	kubelet := machine.Get("kubelet")
	return isTalosMachine(root) || machine.Has("nodeTaints", "nodeLabels") || schedulesOnControlPlanes(root) ||
		kubelet.Get("extraConfig").Has("registerWithTaints") || kubelet.Get("extraArgs").Has("register-with-taints")
}

func isTalosMachine(root *tree.Node) bool {
	return root.Scalar("version") == "v1alpha1" && slices.Contains([]string{"controlplane", "init", "worker"}, root.Scalar("machine", "type"))
}

func schedulesOnControlPlanes(root *tree.Node) bool {
	cluster := root.Get("cluster")
	if !cluster.Has("allowSchedulingOnControlPlanes", "allowSchedulingOnMasters") {
		return false
	}
	return anySwitchedOn(cluster, "allowSchedulingOnControlPlanes", "allowSchedulingOnMasters")
}

func talos(b *builder, root *tree.Node) {
	b.owner.Name = "this machine"
	if machine, found := root.Pair("machine"); found {
		b.span = machine.Key.Span
	}
	machine, d := root.Get("machine"), b.talosPatch()
	d.talosTaints(machine.At("nodeTaints"))
	d.objects(machine, "kubelet.extraConfig.registerWithTaints", kubeletDialect)
	d.kubeletArguments(machine.Get("kubelet", "extraArgs"))
	d.talosLabels(machine.Get("nodeLabels"))
	if schedulesOnControlPlanes(root) {
		d.Part.Removes = append(d.Part.Removes, wellknown.ControlPlane)
	}
	role := machine.At("type")
	if role.Value.Scalar() == "controlplane" || role.Value.Scalar() == "init" {
		d.controlPlane(!schedulesOnControlPlanes(root), role.Span())
	}
	d.Part.Fragment = role.Value.Empty()
	if isTalosMachine(root) {
		d.Part.ID.Kind = talosMachineKind
	}
}

func talosNode(b *builder, root *tree.Node) {
	d := b.talosPatch()
	d.Part.ID.Kind = talosNodeKind
	d.talosTaints(root.At("taints"))
	d.talosLabels(root.Get("labels"))
}

func talosKubelet(b *builder, root *tree.Node) {
	d := b.talosPatch()
	d.objects(root, "config.registerWithTaints", kubeletDialect)
	d.kubeletArguments(root.Get("extraArgs"))
}

func (b *builder) talosPatch() draft {
	d := b.pool(b.fileName(), b.span, model.Open)
	d.Part.Fragment = true
	return d
}

func (d draft) talosTaints(taints tree.Pair) {
	d.add(entry.TaintMap(taints))
	for _, taint := range taints.Value.Fields() {
		if taint.Value.Scalar("$patch") == "delete" {
			d.Part.Removes = append(d.Part.Removes, taint.Key.Text)
		}
	}
}

func (d draft) talosLabels(labels *tree.Node) {
	for _, label := range labels.Fields() {
		if label.Key.Text != "$patch" && !label.Value.Has("$patch") {
			d.label(label.Key.Text, label.Value.Scalar())
		}
	}
}
