package render

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/kubetaint/kubetaint/internal/vfs"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
	"github.com/kubetaint/kubetaint/loader/internal/worker"
)

// Workers are the processes that render, and what they have rendered. They may serve any number of loads.
type Workers struct {
	worker.Pool[request, outcome]
	memory memory
}

// run gives a job's result: an earlier one if all that it read is unchanged, or else a worker's.
func (r *Renderer) run(ctx context.Context, j job) (result manifest.Result, err error) {
	asked := request{View: *j.view()}
	*j.view() = vfs.FS{Paths: asked.View.Paths}
	if asked.Job, err = codec().Encode(j); err != nil {
		return result, err
	}
	digest := sha256.New()
	_, _ = fmt.Fprintln(digest, r.Timeout)
	digest.Write(asked.Job)
	id := key(digest.Sum(nil))
	done, found := r.recall(id, asked.View.Paths)
	if !found {
		if done, err = r.Workers.Run(ctx, asked, r.Timeout); err != nil {
			return result, err
		}
	}
	if !r.Afresh {
		r.Workers.memory.keep(id, done)
	}
	return result, codec().Decode(done.Result, &result)
}

func (r *Renderer) recall(id key, area []string) (outcome, bool) {
	if r.Afresh {
		return outcome{}, false
	}
	for _, earlier := range r.Workers.memory.find(id) {
		if r.Checker.Holds(earlier.Answers, area) {
			return earlier, true
		}
	}
	return outcome{}, false
}
