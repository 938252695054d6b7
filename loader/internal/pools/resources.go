package pools

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/validate"
	"github.com/kubetaint/kubetaint/internal/wellknown"
	"github.com/kubetaint/kubetaint/loader/internal/entry"
)

// Resource is one instance of a Terraform resource or module. In its body, the blocks of one type are a list.
type Resource struct {
	// Type is "module" for a module.
	Type, Name string
	Span       model.Span
	Body       *tree.Node
	// UserData is that of a node group's launch template.
	UserData *tree.Node
	// Uncertain means that there may be any number of instances.
	Uncertain bool
}

var resourceReaders = map[string]func(b *builder, body *tree.Node){
	"kubernetes_node_taint":   nodeTaint,
	"aws_eks_node_group":      eksNodeGroup,
	"aws_eks_fargate_profile": func(b *builder, _ *tree.Node) { b.unlisted("", b.span) },
	"aws_eks_cluster": func(b *builder, body *tree.Node) {
		b.unlistedIf("auto-mode", body.Get("compute_config", "0", "enabled"))
	},
	"aws_autoscaling_group":                scalingGroup,
	"aws_autoscaling_group_tag":            scalingGroup,
	"google_container_node_pool":           func(b *builder, body *tree.Node) { b.gkePool(b.resourcePool(body, "name"), body) },
	"google_container_cluster":             gkeCluster,
	"azurerm_kubernetes_cluster":           aksCluster,
	"azurerm_kubernetes_cluster_node_pool": func(b *builder, body *tree.Node) { b.aksPool(b.resourcePool(body, "name"), body) },
	"digitalocean_kubernetes_node_pool":    func(b *builder, body *tree.Node) { b.resourcePool(body, "name").plainBlocks(body) },
	"digitalocean_kubernetes_cluster":      inlinePools("node_pool"),
	"linode_lke_node_pool":                 func(b *builder, body *tree.Node) { b.resourcePool(body, "label").plainBlocks(body) },
	"linode_lke_cluster":                   inlinePools("pool"),
	"scaleway_k8s_pool":                    scalewayPool,
}

// Declares reports whether a type of resource declares pools.
func Declares(resourceType string) bool { return resourceReaders[resourceType] != nil }

// InTerraform reports whether a Terraform file may declare a pool.
func InTerraform(content string) bool {
	for resourceType := range resourceReaders {
		if strings.Contains(content, resourceType) {
			return true
		}
	}
	return strings.Contains(content, "taint") || strings.Contains(content, "Taint") || moduleReader(content) != nil
}

// Terraform returns the pools of a resource or a module. For other types, the body holds only user data and scripts.
func Terraform(resource Resource) model.Contents {
	b := &builder{owner: model.ObjectRef{Kind: resource.Type, Name: resource.Name}, span: resource.Span, format: "terraform"}
	read := resourceReaders[resource.Type]
	if resource.Type == "module" {
		read = moduleReader(resource.Body.Scalar("source"))
	}
	if read == nil {
		read = otherResource
	}
	read(b, resource.Body)
	for _, pool := range b.Pools {
		pool.Unknown = pool.Unknown || resource.Uncertain || resource.UserData.Is(tree.Unknown)
		draft{pool, b}.userData(resource.UserData)
	}
	if resource.Uncertain {
		for i := range b.TaintLists {
			b.TaintLists[i].Claim = nil
		}
	}
	return b.Contents
}

func otherResource(b *builder, body *tree.Node) {
	for at := range body.All() {
		if b.owner.Kind == "module" && namesTaints(at.Name()) && !at.Node.Empty() {
			b.unlisted("", b.span)
			return
		}
	}
	for at := range body.All() {
		b.fragment(at.Node)
	}
}

func (b *builder) unlistedIf(name string, flag *tree.Node) {
	if flag.True() || flag.Is(tree.Unknown) {
		b.unlisted(name, flag.Span)
	}
}

func (b *builder) resourcePool(body *tree.Node, nameKey string) draft {
	return b.pool(known(body.Get(nameKey)), b.span, model.Declared)
}

var camelBlock = converting(valued(validate.Camel))

func (d draft) plainBlocks(body *tree.Node) {
	d.objects(body, "taint", camelBlock)
	d.labels(body.Get("labels"))
	d.b.strays(body, "taint blocks")
}

func inlinePools(key string) func(*builder, *tree.Node) {
	return func(b *builder, body *tree.Node) {
		for _, pool := range items(body.Get(key)) {
			b.item(pool).plainBlocks(pool)
		}
	}
}

// items returns a list's items. An unknown list gives one unknown item.
func items(list *tree.Node) []*tree.Node {
	if list.Undecided() {
		return []*tree.Node{list}
	}
	return list.Elements()
}

func nodeTaint(b *builder, body *tree.Node) {
	name := known(body.Get("metadata", "0", "name"))
	list := camelBlock.Taints(body.At("taint"))
	if list.UniqueKeys = true; name != "" {
		list.Claim = &model.Claim{Node: name, Scope: body.Scalar("provider"), Span: b.span}
	}
	b.pool(name, b.span, model.Open).add(list)
}

func eksNodeGroup(b *builder, body *tree.Node) {
	d := b.resourcePool(body, "node_group_name")
	d.objects(body, "taint", converting(upper))
	d.labels(body.Get("labels"))
	d.named(wellknown.EKSGroupLabel, body.Get("node_group_name"))
	b.check(autoscalerTaints(body.Get("tags").Fields()))
	b.strays(body, "taint blocks")
}

func scalingGroup(b *builder, body *tree.Node) {
	var tags []tree.Pair
	for _, tag := range append(items(body.Get("tag")), body.Get("tags").Elements()...) {
		if tag.Has("key") && tag.Has("value") {
			tags = append(tags, tree.Pair{Key: tag.Get("key"), Value: tag.Get("value")})
		}
	}
	if b.owner.Kind == "aws_autoscaling_group" {
		b.scaledGroup(known(body.Get("name")), tags)
	} else {
		b.check(autoscalerTaints(tags))
	}
}

func (b *builder) gkePool(d draft, pool *tree.Node) {
	config, key := pool.Get("node_config", "0"), "taint"
	if b.take(config, key); len(b.take(config, "effective_taints").Value.Elements()) > 0 {
		key = "effective_taints"
	}
	d.objects(config, key, converting(valued(validate.Upper)))
	d.labels(config.Get("labels"))
	d.named(wellknown.GKEPoolLabel, pool.Get("name"))
	d.gke(gkeSettings{
		machineType: config.Get("machine_type"), gpus: config.Get("guest_accelerator", "0", "count"),
		sandbox:  cmp.Or(config.Get("sandbox_config", "0", "sandbox_type"), config.Get("sandbox_config", "0", "type")),
		keepsArm: config.Scalar("taint_config", "0", "architecture_taint_behavior") == "NONE",
	})
	b.strays(pool, "taint blocks in node_config")
}

func gkeCluster(b *builder, body *tree.Node) {
	if b.unlistedIf("autopilot", body.Get("enable_autopilot")); len(b.Pools) > 0 {
		return
	}
	b.unlistedIf("auto-provisioning", body.Get("cluster_autoscaling", "0", "enabled"))
	pools := items(body.Get("node_pool"))
	for _, pool := range pools {
		b.gkePool(b.item(pool), pool)
	}
	if removed := body.Get("remove_default_node_pool"); len(pools) == 0 && !removed.True() {
		pool := body.Clone()
		pool.Set("name", tree.NewString("default-pool", b.span))
		d := b.resourcePool(pool, "name")
		b.gkePool(d, pool)
		d.Unknown = d.Unknown || removed.Undecided()
	}
}

func aksCluster(b *builder, body *tree.Node) {
	for _, pool := range items(body.Get("default_node_pool")) {
		b.aksPool(b.item(pool), pool)
	}
	if mode := body.Get("node_provisioning_profile", "0", "mode"); mode.Scalar() == "Auto" {
		b.unlisted("auto-provisioning", mode.Span)
	}
}

func (b *builder) aksPool(d draft, pool *tree.Node) {
	d.specs(pool, "node_taints")
	d.labels(pool.Get("node_labels"))
	d.named("agentpool", pool.Get("name"))
	d.named(wellknown.AKSPoolLabel, pool.Get("name"))
	d.azurePriority(pool.At("priority"))
	if system := pool.Get("os_type"); !system.Undecided() && !pool.Undecided() {
		d.label("kubernetes.io/os", strings.ToLower(cmp.Or(system.Scalar(), "linux")))
	}
	critical := pool.At("only_critical_addons_enabled")
	if d.Unknown = d.Unknown || critical.Value.Undecided(); critical.Value.Scalar() == "true" {
		d.Imply("CriticalAddonsOnly", "true", model.NoSchedule, critical.Span())
	}
	b.check(autoscalerTaints(pool.Get("tags").Fields()))
	b.strays(pool, "node_taints")
}

func scalewayPool(b *builder, body *tree.Node) {
	d := b.resourcePool(body, "name")
	d.add(withStartup(camelBlock.Taints(body.At("taints")), camelBlock.Taints(body.At("startup_taints"))))
	d.labels(body.Get("labels"))
	var tagged model.TaintList
	for _, tag := range items(body.Get("tags")) {
		tagged.Open = tagged.Open || tag.Is(tree.Unknown)
		for _, prefix := range []string{"taint=noprefix=", "taint="} {
			if strings.HasPrefix(tag.Text, prefix) {
				tagged.Entries = append(tagged.Entries, entry.Spec(tag.Embedded().Sub(len(prefix), len(tag.Text)).Node()))
				break
			}
		}
	}
	d.add(tagged)
}

// Dropped reports the taints in an object under a name that its type, which has one for them, does not declare.
func Dropped(object *tree.Node, declared []string) model.Contents {
	b := &builder{owner: model.ObjectRef{Name: "the type of this variable"}}
	if index := slices.IndexFunc(declared, namesTaints); index >= 0 {
		for _, name := range declared {
			b.take(object, name)
		}
		b.strays(object, strconv.Quote(declared[index]))
	}
	return b.Contents
}
