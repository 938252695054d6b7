image: shop:1.4
tolerations:
  - key: CriticalAddonsOnly
    operator: Exists
