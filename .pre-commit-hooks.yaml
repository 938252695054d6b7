# Each hook takes all changed files in one run, since several of them may feed one chart or overlay.
- id: kubetaint
  name: kubetaint
  description: Check Kubernetes taints and tolerations. pre-commit builds the program.
  entry: kubetaint lint
  language: golang
  files: &files '(?i)(\.(ya?ml|json|tpl|tmpl|gotmpl|tftpl|j2|jinja2?|erb|template|tf|tofu|tfvars|toml|sh|bash)|(^|/)Kustomization)$'
  require_serial: true
- id: kubetaint-system
  name: kubetaint
  description: Check Kubernetes taints and tolerations with the kubetaint on PATH.
  entry: kubetaint lint
  language: system
  files: *files
  require_serial: true
