version: "2"
run:
  build-tags: [e2e]
linters:
  default: standard
  enable: [errorlint, gocritic, ineffassign, misspell, nilerr, unconvert, unparam, usetesting, wastedassign]
  settings:
    misspell:
      mode: restricted
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
