package rules

// Beginnings that the rules' examples share.
const (
	examplePod = `apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: main
      image: web:1
`
	exampleDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers: [{name: main, image: "web:1"}]
`
	exampleDaemonSet = `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  template:
    spec:
      containers: [{name: main, image: "agent:1"}]
`
	exampleToleration = "  tolerations:\n    - {key: dedicated, value: training, effect: NoSchedule}\n"
	exampleNode       = `apiVersion: v1
kind: Node
metadata: {name: gpu-1, labels: {pool: gpu}}
spec:
  taints:
`
	exampleCluster = exampleNode + "    - {key: dedicated, value: training, effect: NoSchedule}\n---\n"
)

const (
	exampleChart = "-- Chart.yaml --\napiVersion: v2\nname: shop\nversion: 1.0.0\n-- values.yaml --\ntolerations: []\n" +
		"-- templates/web.yaml --\n" + examplePod
	examplePrinter = "  {{- with .Values.tolerations }}\n  tolerations:\n    {{- toYaml . | nindent 4 }}\n  {{- end }}\n"
	exampleHook    = `-- templates/migrate.yaml --
apiVersion: v1
kind: Pod
metadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}}
spec:
  containers: [{name: main, image: "migrate:1"}]
`
)
