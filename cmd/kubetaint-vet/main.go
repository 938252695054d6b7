// Kubetaint-vet checks the tolerations and taints that are written in Go. It runs alone, or as go vet -vettool.
package main

import (
	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/kubetaint/kubetaint/rules/govet"
)

func main() { singlechecker.Main(govet.Analyzer) }
