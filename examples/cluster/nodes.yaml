# kubectl get nodes -o yaml, trimmed
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: general-1
      labels: {pool: general}
  - apiVersion: v1
    kind: Node
    metadata:
      name: batch-1
      labels: {pool: batch}
    spec:
      taints:
        - {key: dedicated, value: batch, effect: NoSchedule}
        - {key: spot, value: "true", effect: PreferNoSchedule}
