package pools

import (
	"cmp"
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
)

func isTalos(root *tree.Node) bool {
	machine := root.Get("machine")
	return machine.Has("nodeTaints") || machine.Get("kubelet", "extraConfig").Has("registerWithTaints") || machine.Get("kubelet", "extraArgs").Has("register-with-taints") ||
		root.Scalar("version") == "v1alpha1" && slices.Contains([]string{"controlplane", "init", "worker"}, machine.Scalar("type"))
}

func talos(b *builder, root *tree.Node) {
	b.owner.Name = "this machine"
	machine, d := root.Get("machine"), b.pool(b.fileName(), root.At("machine").Key.Span, model.Open)
	d.add(entry.TaintMap(machine.At("nodeTaints")))
	d.objects(machine, "kubelet.extraConfig.registerWithTaints", kubeletDialect)
	d.kubeletArguments(machine.Get("kubelet", "extraArgs"))
	d.labels(machine.Get("nodeLabels"))
	if role := machine.At("type"); role.Value.Scalar() == "controlplane" || role.Value.Scalar() == "init" {
		allowed := cmp.Or(root.Get("cluster", "allowSchedulingOnControlPlanes"), root.Get("cluster", "allowSchedulingOnMasters"))
		d.controlPlane(!allowed.True() && !allowed.Undecided(), role.Span())
	}
}

func talosNode(b *builder, root *tree.Node) {
	d := b.pool(b.fileName(), b.span, model.Open)
	d.add(entry.TaintMap(root.At("taints")))
	d.labels(root.Get("labels"))
}
