// Kubetaint lints Kubernetes taints and tolerations.
package main

import (
	"os"
	"runtime"
	"slices"

	"github.com/kubetaint/kubetaint/internal/cli"
)

func main() {
	// Ballast is never touched. It keeps the collector from running while the heap is small; a worker has its own settings.
	var ballast []byte
	if !slices.Contains(os.Args, cli.WorkerArgument) {
		ballast = make([]byte, 16<<20)
	}
	code := cli.Main(os.Args[1:], cli.Environment{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	runtime.KeepAlive(ballast)
	os.Exit(code)
}
