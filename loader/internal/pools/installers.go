package pools

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/validate"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
)

func kopsGroup(b *builder, root *tree.Node) {
	spec := root.Get("spec")
	role := spec.At("role")
	if role.Value.Scalar() == "Bastion" {
		return
	}
	d := b.only(model.Declared)
	for _, path := range []string{"taints", "kubelet.taints"} {
		list := entry.TaintList(b.take(spec, path), entry.Spec)
		list.Outcome = cannotRegister
		d.add(list)
	}
	d.labels(spec.Get("nodeLabels"))
	d.named("kops.k8s.io/instancegroup", root.Get("metadata", "name"))
	switch role.Value.Scalar() {
	case "Master", "ControlPlane":
		d.controlPlane(true, role.Span())
	case "APIServer":
		d.Imply("node-role.kubernetes.io/api-server", "", model.NoSchedule, role.Span())
	}
}

func kopsCluster(b *builder, root *tree.Node) {
	if !root.Get("spec", "kubelet", "taints").Empty() {
		b.only(model.Open).specs(root, "spec.kubelet.taints")
	}
}

func resourceFlavor(b *builder, root *tree.Node) {
	if !root.Get("spec", "nodeTaints").Empty() {
		d := b.only(model.Open)
		d.objects(root, "spec.nodeTaints", entry.Dialect{})
		d.labels(root.Get("spec", "nodeLabels"))
	}
}

func nodeadm(b *builder, root *tree.Node) {
	d, kubelet := b.only(model.Open), root.Get("spec", "kubelet")
	d.objects(kubelet, "config.registerWithTaints", kubeletDialect)
	d.Unknown = d.Unknown || kubelet.Get("flags").Undecided()
	for _, flag := range kubelet.Get("flags").Elements() {
		d.Unknown = d.Unknown || flag.Undecided() && !strings.HasPrefix(flag.Text, "-")
		d.flags(flag.Embedded())
	}
}

// fileName names a pool after the file that is all there is to it.
func (b *builder) fileName() string {
	name := filepath.Base(cmp.Or(b.span.Origin().Member, b.span.File()))
	return strings.TrimSuffix(name, filepath.Ext(name))
}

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

const k3sFormat = "k3s"

func isK3s(root *tree.Node) bool {
	return root.Has("node-taint", "node-taint+") || root.Has("node-label", "node-label+") && filepath.Base(k3sConfig(root.Span.File())) == "config.yaml"
}

// k3sConfig returns the configuration that a file is, or is a part of.
func k3sConfig(file string) string {
	if config, found := strings.CutSuffix(filepath.Dir(file), ".d"); found {
		return config
	}
	return file
}

func k3s(b *builder, root *tree.Node) {
	b.owner.Name = "this node"
	d := b.pool(cmp.Or(known(root.Get("node-name")), filepath.Base(filepath.Dir(k3sConfig(b.span.File())))), b.span, model.Open)
	d.KeepsTaints = !root.Has("node-taint")
	list := model.TaintList{Outcome: cannotRegister}
	for _, pair := range root.Fields() {
		for _, item := range append([]*tree.Node{pair.Value}, pair.Value.Items...) {
			switch key := strings.TrimSuffix(pair.Key.Text, "+"); {
			case item.Is(tree.List), item.Empty():
			case key == "node-label":
				d.labelFlag(item.Embedded())
			case key == "node-taint" && strings.Contains(item.Text, ","):
				list.Entries = append(list.Entries, validate.Specs(item.Embedded(), false).Entries...)
			case key == "node-taint":
				list.Entries = append(list.Entries, entry.Spec(item))
			case key == "kubelet-arg":
				d.flags(item.Embedded())
			}
		}
	}
	d.add(list)
}
