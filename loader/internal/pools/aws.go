package pools

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/validate"
	"github.com/kubetaint/kubetaint/internal/wellknown"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
)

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
	if d.named(wellknown.EksctlGroupLabel, group.Get("name")); managed {
		d.named(wellknown.EKSGroupLabel, group.Get("name"))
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
	resources, used := root.Get("Resources"), map[string]bool{}
	enter := func(resource tree.Pair) string {
		b.owner.Kind, b.owner.Name, b.span = resource.Value.Scalar("Type"), resource.Key.Text, resource.Key.Span
		return b.owner.Kind
	}
	for _, resource := range resources.Fields() {
		if enter(resource) != "AWS::EKS::Nodegroup" {
			continue
		}
		properties := withoutIntrinsics(resource.Value.Get("Properties"))
		d := b.pool(known(properties.Get("NodegroupName")), b.span, model.Declared)
		d.objects(properties, "Taints", dialect)
		d.labels(properties.Get("Labels"))
		d.named(wellknown.EKSGroupLabel, properties.Get("NodegroupName"))
		b.strays(properties, "Properties.Taints")
		if template := resource.Value.Get("Properties", "LaunchTemplate"); template != nil {
			name := strings.Trim(cmp.Or(template.Scalar("Id", "Ref"), template.Scalar("Id")), "${}")
			data := launchUserData(resources.Get(name))
			used[name], d.Unknown = true, d.Unknown || !resources.Has(name) || data.Is(tree.Unknown)
			d.userData(data)
		}
	}
	for _, resource := range resources.Fields() {
		if enter(resource) == "AWS::EC2::LaunchTemplate" && !used[resource.Key.Text] {
			b.fragment(launchUserData(resource.Value))
		}
	}
}

// launchUserData returns the text inside a launch template's Fn::Base64 and Fn::Sub.
func launchUserData(template *tree.Node) *tree.Node {
	data := template.Get("Properties", "LaunchTemplateData", "UserData")
	for data.Is(tree.Map) || data.Is(tree.List) {
		data = cmp.Or(data.Get("Fn::Base64"), data.Get("Fn::Sub"), data.Get("0"), tree.NewUnknown(data.Span))
	}
	return data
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
