package render

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/kubetaint/kubetaint/internal/vfs"
)

// A hook on a chart's file mostly waits for one render, that of the chart's defaults. The store keeps the job that this last was,
// so that it can start before the repository is listed and planned.

// Setting is what tells runs apart that would ask for other jobs of one chart.
type Setting struct {
	Directory string
	Area      []string
}

func (r *Renderer) expectedSlot(chart string) key {
	return sha256.Sum256(fmt.Appendf(nil, "defaults %x %q %q", r.Workers.program(), r.Setting, chart))
}

// expect keeps a job for a later run, if it is that of the defaults of a chart which was come upon.
func (r *Renderer) expect(done job) {
	j := done.Chart
	if j == nil || j.Named || j.Declared || j.Chart.Fetched || len(j.Values)+len(j.Sets) > 0 {
		return
	}
	if data, err := codec().Encode(done); err == nil {
		r.Store.Put(r.expectedSlot(j.Chart.Path), data)
	}
}

// RenderExpected starts on the job that a chart's defaults last were. It needs no index. Its outcome is used, like any other,
// only if the plan asks for the same job. The caller must call stop.
func (r *Renderer) RenderExpected(ctx context.Context, view vfs.FS, chart string) (stop func()) {
	var j job
	data, found := r.Store.Get(r.expectedSlot(chart))
	if !found || codec().Decode(data, &j) != nil || j.Chart == nil {
		return func() {}
	}
	id, err := r.identify(j)
	if err != nil {
		return func() {}
	}
	return r.start(ctx, view, []watchedJob{{id: id, asked: request{View: *j.view(), pending: j}}})
}
