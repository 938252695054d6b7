package operator

import corev1 "k8s.io/api/core/v1"

const domain = "example.com/"

type Entry = corev1.Toleration

func to[T any](value T) *T { return &value }

var pod = corev1.PodSpec{Tolerations: []Entry{
	{Key: domain + "spot", Operator: corev1.TolerationOpExists}, // this stays
	{Key: "example.com/spot", Operator: "Exists"},               // want `twice.*duplicate-toleration`
	{Operator: "Exists", Effect: "NoExecute", TolerationSeconds: to[int64](60)},
	{Key: "edge", Operator: "Exists", Effect: "NoExecute"}, // want `never applies.*shadowed-toleration`
	{Key: "gpu", Operator: "Exists", Value: "yes"},         // want `Exists takes no value.*malformed-toleration`
	{Value: "yes"}, // want `without a key`
	{Key: "node-role.kubernetes.io/master", Operator: "Exists"}, // want `retired-taint-key`
	// kubetaint:ignore malformed-toleration -- the server is expected to refuse it
	{Key: "*"},
}}

func grow(spec *corev1.PodSpec, node *corev1.NodeSpec, key string) {
	spec.Tolerations = append(spec.Tolerations, Entry{Key: "a"}, Entry{Key: "a"}) // want `duplicate-toleration`
	spec.Tolerations = append(spec.Tolerations, Entry{Key: key}, Entry{Key: key})
	node.Taints = []corev1.Taint{
		{Key: "a", Effect: "NO_SCHEDULE"}, // want `write NoSchedule.*malformed-taint`
		{Key: "b"},                        // want `has no effect`
		{Key: "c", Value: "1", Effect: corev1.TaintEffectNoSchedule},
		{Key: "c", Value: "2", Effect: corev1.TaintEffectNoSchedule}, // want `duplicate-taint`
	}
}

func filledInLater(spec *corev1.PodSpec, key string) corev1.Taint {
	spec.Tolerations = []Entry{{Value: "a"}, {Value: "a"}}
	spec.Tolerations[0].Key = key
	return corev1.Taint{Key: "a"}
}

func partial(strip func(...corev1.Taint)) {
	taintsToRemove := []corev1.Taint{{Key: "node-role.kubernetes.io/master"}, {Key: "example.com/"}}
	strip(append(taintsToRemove[:0:0], corev1.Taint{Key: "a"})...)
	_ = Entry{}
}

func usedLater(fill func([]Entry), choice int) (Entry, corev1.Taint) {
	filled := []Entry{{Value: "a"}, {Value: "a"}}
	fill(filled)
	counted := []Entry{{Key: "a"}, {Key: "a"}, {Key: "b"}} // want `duplicate-toleration`
	table := []corev1.Taint{{Key: "a", Value: "1", Effect: "NoSchedule"}, {Key: "a", Value: "2", Effect: "NoSchedule"}}
	return counted[2], table[choice]
}

type Toleration struct{ Key string }

var other = []Toleration{{Key: "*"}, {Key: "*"}}
