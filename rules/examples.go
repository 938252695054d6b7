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
	exampleNode = `apiVersion: v1
kind: Node
metadata: {name: gpu-1, labels: {pool: gpu}}
spec:
  taints:
`
	exampleCluster = exampleNode + "    - {key: dedicated, value: training, effect: NoSchedule}\n---\n"
)
