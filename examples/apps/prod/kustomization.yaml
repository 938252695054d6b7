resources:
  - ../base
patches:
  - target: {kind: Deployment}
    patch: |-
      - op: add
        path: /spec/template/spec/tolerations
        value:
          - {key: dedicated, value: bacth, effect: NoSchedule}
