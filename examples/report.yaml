apiVersion: batch/v1
kind: Job
metadata:
  name: report
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: report:3.1
      tolerations:
        - key: spot
          value: true
