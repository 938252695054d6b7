VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS := -s -w -X github.com/kubetaint/kubetaint/internal/cli.release=$(VERSION)
export CGO_ENABLED ?= 0

.PHONY: build install test lint example docs

build:
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

install:
	go install -ldflags '$(LDFLAGS)' ./cmd/...

test:
	go test ./...

lint:
	go vet ./...
	golangci-lint run

example: build
	@bin/kubetaint examples --fail-on never

# Rewrites the generated pages and the command output that the docs show.
docs:
	go test ./internal/cli -run TestDocs -update
