package render

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/kubetaint/kubetaint/internal/cache"
	"github.com/kubetaint/kubetaint/internal/vfs"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
	"github.com/kubetaint/kubetaint/loader/internal/worker"
)

// Workers are the processes that render, and what they have rendered. They may serve any number of loads.
type Workers struct {
	worker.Pool[request, outcome]
	memory memory
	// build tells the workers' program from any other.
	build     []byte
	readBuild sync.Once
}

func (w *Workers) program() []byte {
	w.readBuild.Do(func() {
		if len(w.Command) > 0 {
			w.build = cache.Program(w.Command[0])
		}
	})
	return w.build
}

// run gives a job's result: an earlier one if all that it read is unchanged, or else a worker's.
func (r *Renderer) run(ctx context.Context, j job) (result manifest.Result, err error) {
	asked := request{View: *j.view()}
	*j.view() = vfs.FS{Paths: asked.View.Paths}
	if asked.Job, err = codec().Encode(j); err != nil {
		return result, err
	}
	digest := sha256.New()
	_, _ = fmt.Fprintf(digest, "%x %s\n", r.Workers.program(), r.Timeout)
	digest.Write(asked.Job)
	id := key(digest.Sum(nil))
	done, found := r.recall(id, asked.View.Paths)
	if !found {
		if done, err = r.Workers.Run(ctx, asked, r.Timeout); err != nil {
			return result, err
		}
		r.save(id, done)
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
	var saved outcome
	data, found := r.Store.Get(id)
	return saved, found && codec().Decode(data, &saved) == nil && r.Checker.Holds(saved.Answers, area)
}

func (r *Renderer) save(id key, done outcome) {
	// The working tree's render is the one that the next run will want.
	isOfBase := r.Index.FS.Revision != nil
	if r.Store == nil || r.Afresh || done.FromSecret || r.Workers.program() == nil || len(r.Index.FS.Buffers)+len(r.Index.Streams) > 0 {
		return
	}
	if _, isTaken := r.Store.Get(id); isOfBase && isTaken {
		return
	}
	if data, err := codec().Encode(done); err == nil {
		r.Store.Put(id, data)
	}
}
