// Kubetaint lints Kubernetes taints and tolerations.
package main

import (
	"os"

	"github.com/kubetaint/kubetaint/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], cli.Environment{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}))
}
