package pools

import (
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/validate"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
)

const nodeGroupLabel = "eks.amazonaws.com/nodegroup"

func eksctl(b *builder, root *tree.Node) {
	for _, key := range []string{"nodeGroups", "managedNodeGroups"} {
		if root.Get(key).Undecided() {
			b.unlisted(key, root.At(key).Key.Span)
		}
		for _, group := range root.Get(key).Elements() {
			b.eksctlGroup(group, key == "managedNodeGroups")
		}
	}
	if profiles := root.At("fargateProfiles"); !profiles.Value.Empty() {
		b.unlisted("fargate", profiles.Key.Span)
	}
	if auto := root.At("autoModeConfig.enabled"); auto.Value.True() {
		b.unlisted("auto-mode", auto.Key.Span)
	}
}

func (b *builder) eksctlGroup(group *tree.Node, managed bool) {
	d := b.item(group)
	if taints := b.take(group, "taints"); taints.Value.Is(tree.Map) && !managed {
		d.add(entry.TaintMap(taints))
	} else {
		d.objects(group, "taints", kubeletDialect)
	}
	d.labels(group.Get("labels"))
	if d.named("alpha.eksctl.io/nodegroup-name", group.Get("name")); managed {
		d.named(nodeGroupLabel, group.Get("name"))
	}
	d.objects(group, "kubeletExtraConfig.registerWithTaints", kubeletDialect)
	d.userData(group.Get("overrideBootstrapCommand"))
	b.check(autoscalerTaints(group.Get("tags").Fields()))
}

func initProvider(d draft, root *tree.Node) {
	if root.Get("spec", "forProvider", "taint") == nil {
		d.objects(root, "spec.initProvider.taint", upper)
	}
	d.b.take(root, "spec.initProvider.taint")
}

// awsInput reads a file for aws eks create-nodegroup --cli-input-json.
func awsInput(b *builder, root *tree.Node) {
	b.owner.Name = "this request"
	b.awsRequest(root)
}

func (b *builder) awsRequest(root *tree.Node) {
	d := b.pool(known(root.Get("nodegroupName")), b.span, model.Declared)
	d.objects(root, "taints", upper)
	d.labels(root.Get("labels"))
}

func cloudFormation(b *builder, root *tree.Node) {
	dialect := entry.Dialect{Spelling: validate.Upper, Fields: []string{"Key", "Value", "Effect"}, Converts: true}
	for _, resource := range root.Get("Resources").Fields() {
		b.owner.Kind, b.owner.Name, b.span = resource.Value.Scalar("Type"), resource.Key.Text, resource.Key.Span
		switch b.owner.Kind {
		case "AWS::EKS::Nodegroup":
			properties := withoutIntrinsics(resource.Value.Get("Properties"))
			d := b.pool(known(properties.Get("NodegroupName")), b.span, model.Declared)
			d.objects(properties, "Taints", dialect)
			d.labels(properties.Get("Labels"))
			d.named(nodeGroupLabel, properties.Get("NodegroupName"))
			b.strays(properties, "Properties.Taints")
		case "AWS::EC2::LaunchTemplate":
			for at := range resource.Value.Get("Properties", "LaunchTemplateData", "UserData").All() {
				if at.Name() == "Fn::Sub" || at.Name() == "Fn::Base64" {
					b.fragment(at.Node)
				}
			}
		}
	}
}

// withoutIntrinsics returns a copy in which each Ref and Fn:: is unknown.
func withoutIntrinsics(node *tree.Node) *tree.Node {
	node = node.Clone()
	node.Walk(func(at tree.Visit) bool {
		if slices.ContainsFunc(at.Node.Pairs, func(pair tree.Pair) bool { return pair.Key.Text == "Ref" || strings.HasPrefix(pair.Key.Text, "Fn::") }) {
			*at.Node = *tree.NewUnknown(at.Node.Span)
		}
		return true
	})
	return node
}
