package pools

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/validate"
	"github.com/kubetaint/kubetaint/internal/wellknown"
)

// flagPool makes a pool of a command's flags. An update replaces the taints of the pool that it names.
func (b *builder) flagPool(a arguments, name *tree.Node, taints, labels string) draft {
	var d draft
	if a.is("update") || a.is("update-nodegroup-config") {
		if d = b.existing(known(name), model.Open); a.flags[taints] != nil {
			d.Taints = slices.DeleteFunc(d.Taints, func(taint model.Taint) bool { return !taint.Implied })
		}
	} else {
		d = b.pool(cmp.Or(known(name), b.fileName()), b.span, model.Declared)
	}
	for _, value := range a.flags[taints] {
		list := validate.Specs(value, false)
		list.Outcome = "the command fails"
		d.add(list)
	}
	for _, value := range a.flags[labels] {
		d.labelFlag(value)
	}
	return d
}

func (b *builder) gcloud(a arguments) {
	b.format = "gcloud"
	name, creates := a.after("container node-pools create")
	updated, updates := a.after("container node-pools update")
	switch {
	case a.is("container clusters create-auto"):
		b.unlisted("autopilot", b.span)
		return
	case a.is("container clusters create"):
		name = "default-pool"
	case updates && a.flags["--node-taints"] != nil:
		b.flagPool(a, tree.NewString(updated, b.span), "--node-taints", "--node-labels")
		return
	case !creates:
		return
	}
	d := b.flagPool(a, tree.NewString(name, b.span), "--node-taints", "--node-labels")
	d.named(wellknown.GKEPoolLabel, tree.NewString(name, b.span))
	settings := gkeSettings{machineType: a.value("--machine-type", "-m")}
	if accelerator := a.value("--accelerator"); accelerator != nil {
		settings.gpus = tree.NewString("1", accelerator.Span)
	}
	if sandbox := a.value("--sandbox"); sandbox != nil {
		settings.sandbox = tree.NewString(strings.TrimPrefix(sandbox.Text, "type="), sandbox.Span)
	}
	d.gke(settings)
}

func (b *builder) az(a arguments) {
	b.format = "az"
	var d draft
	switch {
	case a.is("aks create"):
		d = b.flagPool(a, cmp.Or(a.value("--nodepool-name"), tree.NewString("nodepool1", b.span)), "--nodepool-taints", "--nodepool-labels")
	case a.is("aks nodepool add"):
		d = b.flagPool(a, a.value("--name", "-n"), "--node-taints", "--labels")
	case a.is("aks nodepool update") && a.flags["--node-taints"] != nil:
		d = b.flagPool(a, a.value("--name", "-n"), "--node-taints", "--labels")
	default:
		return
	}
	for _, value := range a.flags["--node-init-taints"] {
		d.add(withStartup(model.TaintList{}, validate.Specs(value, false)))
	}
	if priority := a.value("--priority"); priority != nil {
		d.azurePriority(tree.Pair{Key: priority, Value: priority})
	}
}

func (b *builder) aws(a arguments) {
	b.format = "aws"
	creates := a.is("eks create-nodegroup")
	if request := a.value("--cli-input-json"); creates && request != nil {
		// A request in a file is read from there.
		if root, _ := request.Embedded().Parse(); root.Is(tree.Map) {
			b.awsRequest(root)
		}
		return
	}
	if !creates && (!a.is("eks update-nodegroup-config") || a.flags["--taints"] == nil) {
		return
	}
	d := b.flagPool(a, a.value("--nodegroup-name"), "", "")
	if labels := a.value("--labels"); labels != nil && (!creates || strings.HasPrefix(labels.Text, "file:")) {
		d.LabelsKnown = model.Open
	} else if labels != nil {
		d.labels(awsValue(labels.Embedded()))
	}
	list := model.TaintList{Outcome: "the command fails"}
	for _, text := range a.flags["--taints"] {
		value := awsValue(text)
		if !creates {
			value = value.Get("addOrUpdateTaints")
		}
		if value.Is(tree.List) {
			list.Entries = append(list.Entries, converting(upper).Taints(tree.Pair{Value: value}).Entries...)
		} else if value != nil {
			list.Entries = append(list.Entries, converting(upper).Taint(value))
		}
	}
	d.add(list)
}

var shorthandKey = regexp.MustCompile(`(^|[,{])\s*([\w./-]+)=`)

// awsValue reads JSON, or the CLI's shorthand, which is YAML's flow style with "=" for ": ".
func awsValue(text *tree.Text) *tree.Node {
	if content := strings.TrimSpace(text.Content); !strings.HasPrefix(content, "[") && !strings.HasPrefix(content, `{"`) {
		// origins holds the offset in the text of each byte of its rewriting.
		flow, origins, done := []byte("{"), []int{0}, 0
		copyTo := func(end int) {
			for ; done < end; done++ {
				flow, origins = append(flow, text.Content[done]), append(origins, done)
			}
		}
		for _, match := range shorthandKey.FindAllStringIndex(text.Content, -1) {
			copyTo(match[1] - 1)
			flow, origins, done = append(flow, ": "...), append(origins, done, done), done+1
		}
		copyTo(len(text.Content))
		flow, origins = append(flow, '}'), append(origins, done, done)
		written := text
		text = tree.MappedText(string(flow), func(start, end int) model.Span { return written.Span(origins[start], origins[end]) })
		if !shorthandKey.MatchString(content) || strings.Contains(content, "$") {
			return tree.NewUnknown(written.Whole())
		}
	}
	root, err := text.Parse()
	if err != nil {
		return tree.NewUnknown(text.Whole())
	}
	return root
}
