package pools

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/spell"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/validate"
	"github.com/kubetaint/kubetaint/internal/wellknown"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
)

// moduleReader returns the reader for a module's source, if it is one of those that are known.
func moduleReader(source string) func(*builder, *tree.Node) {
	has := func(part string) bool { return strings.Contains(source, part) }
	switch eks := has("terraform-aws-modules/eks/aws") || has("terraform-aws-modules/terraform-aws-eks"); {
	case eks && has("//modules/eks-managed-node-group"):
		return func(b *builder, body *tree.Node) { b.moduleGroup(b.resourcePool(body, "name"), body, nil, body) }
	case eks && has("//modules/self-managed-node-group"):
		return func(b *builder, body *tree.Node) { b.selfManagedGroup(b.resourcePool(body, "name"), body, nil) }
	case eks:
		return eksModule
	case has("terraform-google-modules/kubernetes-engine"), has("terraform-google-modules/terraform-google-kubernetes-engine"):
		return gkeModule
	}
	return nil
}

// eachGroup makes a pool of each entry of a map of node groups.
func (b *builder) eachGroup(body *tree.Node, key string, read func(d draft, group *tree.Node)) {
	groups := body.At(key)
	if groups.Value.Undecided() {
		b.unlisted(b.owner.Name+"/"+key, groups.Key.Span)
	}
	for _, pair := range groups.Value.Fields() {
		if pair.Value.Scalar("create") != "false" {
			read(b.pool(cmp.Or(known(pair.Value.Get("name")), pair.Key.Text), pair.Key.Span, model.Declared), pair.Value)
		}
	}
	for _, group := range groups.Value.Elements() {
		read(b.item(group), group)
	}
}

func eksModule(b *builder, body *tree.Node) {
	if body.Scalar("create") == "false" {
		return
	}
	for _, keys := range [][2]string{{"eks_managed_node_groups", "eks_managed_node_group_defaults"}, {"node_groups", "node_groups_defaults"}} {
		b.eachGroup(body, keys[0], func(d draft, group *tree.Node) { b.moduleGroup(d, group, body.Get(keys[1]), body) })
	}
	for _, key := range []string{"self_managed_node_groups", "worker_groups", "worker_groups_launch_template"} {
		b.eachGroup(body, key, func(d draft, group *tree.Node) {
			b.selfManagedGroup(d, group, body.Get("self_managed_node_group_defaults"))
		})
	}
	if profiles := body.At("fargate_profiles"); !profiles.Value.Empty() {
		b.unlisted("fargate", profiles.Key.Span)
	}
	b.unlistedIf("auto-mode", cmp.Or(body.Get("compute_config", "enabled"), body.Get("cluster_compute_config", "enabled")))
}

// setting returns a group's own field, or else that of the defaults.
func (b *builder) setting(key string, group, defaults *tree.Node) tree.Pair {
	if pair := b.take(group, key); pair.Key != nil {
		return pair
	}
	return defaults.At(key)
}

const nameEachTaint = "give each taint a name: taints = { name = { key = ... } }"

var majorVersion = regexp.MustCompile(`^(?:~>|=)?\s*v?(\d+)\.`)

func (b *builder) moduleGroup(d draft, group, defaults, module *tree.Node) {
	dialect := entry.Dialect{Spelling: validate.Upper, Fields: plainFields, Converts: true, Lenient: true}
	taints, major := b.setting("taints", group, defaults), 0
	if match := majorVersion.FindStringSubmatch(module.Scalar("version")); match != nil {
		major, _ = strconv.Atoi(match[1]) // digits alone
	}
	var list model.TaintList
	switch {
	case taints.Value.Is(tree.Map) && !entry.Like(taints.Value):
		for _, named := range taints.Value.Pairs {
			list.Entries = append(list.Entries, dialect.Taint(named.Value))
		}
	case taints.Value.Is(tree.Map):
		list.Defects = []model.Defect{{Span: taints.Key.Span, Message: "taints must hold taints by name, but this is one bare taint", Hint: nameEachTaint}}
	case len(taints.Value.Elements()) > 0 && major >= 21:
		list.Defects = []model.Defect{{Span: taints.Key.Span, Message: "from version 21 this module takes taints as a map, but this is a list", Hint: nameEachTaint}}
	default:
		list = dialect.Taints(taints)
	}
	d.add(list)
	d.labels(b.setting("labels", group, defaults).Value)
	d.labels(group.Get("k8s_labels"))
	b.groupUserData(d, group, defaults)
	b.strays(group, `"taints"`)
}

func (b *builder) selfManagedGroup(d draft, group, defaults *tree.Node) {
	d.LabelsKnown, d.Unknown = model.Open, d.Unknown || group.Undecided() || group.Has("user_data_template_path")
	b.groupUserData(d, group, defaults)
	b.strays(group, "no taints for a self-managed group: give the kubelet --register-with-taints in its user data")
}

func (b *builder) groupUserData(d draft, group, defaults *tree.Node) {
	for _, key := range []string{"bootstrap_extra_args", "kubelet_extra_args", "pre_bootstrap_user_data", "post_bootstrap_user_data", "cloudinit_pre_nodeadm", "cloudinit_post_nodeadm"} {
		for at := range b.setting(key, group, defaults).Value.All() {
			if d.Unknown = d.Unknown || at.Node.Is(tree.Unknown); strings.HasSuffix(key, "_args") && !IsBottlerocket(at.Node.Text) {
				d.flags(at.Node.Embedded())
			} else {
				d.userData(at.Node)
			}
		}
	}
	for _, key := range []string{"tags", "autoscaling_group_tags"} {
		b.check(autoscalerTaints(b.take(group, key).Value.Fields()))
	}
}

func gkeModule(b *builder, body *tree.Node) {
	source := body.Scalar("source")
	switch _, submodule, nested := strings.Cut(source, "//modules/"); {
	case strings.Contains(submodule, "autopilot"):
		b.unlisted("autopilot", b.span)
		return
	case nested && !strings.Contains(submodule, "cluster"):
		otherResource(b, body)
		return
	}
	b.unlistedIf("auto-provisioning", body.Get("cluster_autoscaling", "enabled"))
	pools := items(body.Get("node_pools"))
	if body.Get("node_pools") == nil {
		pools = []*tree.Node{{Kind: tree.Map, Span: b.span}}
		pools[0].Set("name", tree.NewString("default-node-pool", b.span))
	}
	dialect := converting(valued(validate.Upper))
	dialect.Lenient = true
	for _, pool := range pools {
		d := b.item(pool)
		d.Unknown = d.Unknown || pool.Get("name").Undecided()
		var list model.TaintList
		for _, name := range []string{"all", pool.Scalar("name")} {
			taints := body.Get("node_pools_taints", name)
			part := dialect.Taints(tree.Pair{Key: tree.NewString(name, b.span), Value: taints})
			list.Entries, list.Defects, list.Open = append(list.Entries, part.Entries...), append(list.Defects, part.Defects...), list.Open || part.Open
			d.labels(body.Get("node_pools_labels", name))
		}
		d.add(list)
		d.named(wellknown.GKEPoolLabel, pool.Get("name"))
		d.named("node_pool", pool.Get("name"))
		d.label("cluster_name", body.Scalar("name"))
		d.gke(gkeSettings{machineType: pool.Get("machine_type"), gpus: pool.Get("accelerator_count"), sandbox: cmp.Or(pool.Get("sandbox_enabled"), body.Get("sandbox_enabled"))})
	}
	names := []string{"all", "default-node-pool"}
	for _, pool := range pools {
		names = append(names, pool.Scalar("name"))
	}
	for _, pair := range b.take(body, "node_pools_taints").Value.Fields() {
		if !slices.Contains(names, pair.Key.Text) && !slices.ContainsFunc(names, tree.HasPlaceholder) && holdsTaints(pair.Value) && spell.Nearest(pair.Key.Text, names) != "" {
			b.check(model.TaintList{Misplaced: []model.Defect{{
				Span: pair.Key.Span, Message: fmt.Sprintf("%s has no pool %q, so no nodes get these taints", b.owner, pair.Key.Text), Hint: spell.Suggest(pair.Key.Text, names),
			}}})
		}
	}
	b.strays(body, "node_pools_taints, by the name of the pool")
}
