// Package loader walks paths, reads and renders what it finds, and returns it as the model that rules judge.
package loader

import (
	"context"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kubetaint/kubetaint/internal/config"
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/validate"
	"github.com/kubetaint/kubetaint/internal/vfs"
	"github.com/kubetaint/kubetaint/loader/internal/kustomize"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
	"github.com/kubetaint/kubetaint/loader/internal/worker"
)

// Options says what to load. Relative paths are taken from Directory.
type Options struct {
	// Directory is the working directory, with symlinks resolved.
	Directory string
	// Paths are the files and folders to report on. "-" is Stdin.
	Paths []string
	Stdin io.Reader
	// Root is the folder that is read for context, if there is one.
	Root string
	// StopAtRoots leaves alone the folders that have a configuration of their own.
	StopAtRoots bool
	Config      config.Config
	// Cluster holds the paths whose pools are the whole cluster.
	Cluster []string
	// Nodes are those of a running cluster. With those of Cluster they are the whole cluster.
	Nodes []*model.Pool

	// The flags of helm template.
	Values, Set, SetString, SetJSON, SetFile, APIVersions []string
	ReleaseName, Namespace                                string

	// Worker is a command that calls Serve. Charts and overlays are rendered in it.
	Worker []string
	// Timeout bounds each chart or overlay. The default is 20 seconds.
	Timeout time.Duration
	// AllWorkloads also builds the overlays in which no built-in rule could find anything.
	AllWorkloads bool
	// Documents keeps every manifest whole, as policies need them.
	Documents bool
	// Edited holds contents to read in place of those on disk, by resolved path.
	Edited map[string][]byte
	// Streams, if it is not nil, keeps what standard input and pipes gave, so that a later Load can read them again.
	Streams map[string][]byte
	// PoolsOnly renders nothing that cannot tell of the cluster.
	PoolsOnly bool
	// Exhaustive turns off every shortcut. Findings are the same either way.
	Exhaustive bool
	// Progress, if set, is told of each step. It may be called from several goroutines.
	Progress func(stage string, done, total int)
}

// load is one call of Load.
type load struct {
	Options
	ctx     context.Context
	fsys    vfs.FS
	reader  manifest.Reader
	workers *worker.Pool[job, manifest.Result]
	graph   kustomize.Graph
	input   *model.Input

	// targets are the resolved paths to report on, and given are those of Cluster.
	targets map[string]bool
	given   []string
	// poolPaths are those given, and those of the configuration's clusters.
	poolPaths []string
	// streams holds what came from standard input or a pipe, and so cannot be read again.
	streams  map[string][]byte
	contents map[string]string
	// oversized holds the streams that passed the size limit.
	oversized map[string]bool
	// seen holds every file of the walk, whatever its format.
	seen          []string
	taintTexts    map[string]string
	writtenTaints map[string]bool
	valuesFiles   map[string]valuesFile

	files  []*file
	byPath map[string]*file
	charts []*chart
	// deployed holds the render that each request of Flux or Argo CD has been given.
	deployed     map[string]*render
	renders      []*render
	repositories repositories
}

// Load reads what the paths stand for, and enough of their root to know the cluster.
// An error means that the options are wrong; faults in the files are part of the input.
func Load(ctx context.Context, options Options) (*model.Input, error) {
	if options.Timeout == 0 {
		options.Timeout = 20 * time.Second
	}
	l := &load{
		Options: options, ctx: ctx, input: &model.Input{}, fsys: vfs.FS{Buffers: options.Edited},
		reader:   manifest.Reader{Comparisons: slices.Contains(options.Config.FeatureGates, validate.ComparisonGate), Whole: options.Documents, Exhaustive: options.Exhaustive},
		workers:  &worker.Pool[job, manifest.Result]{Command: options.Worker, Deadline: options.Timeout},
		contents: map[string]string{}, targets: map[string]bool{}, streams: map[string][]byte{}, byPath: map[string]*file{}, deployed: map[string]*render{},
		valuesFiles: map[string]valuesFile{}, oversized: map[string]bool{}, writtenTaints: map[string]bool{},
	}
	defer l.workers.Close()
	for _, step := range []func() error{l.resolvePaths, l.takeInventory, l.describeCharts, l.indexOverlays, l.readFiles, l.indexModules, l.indexDeployers, l.indexCharts, l.renderAll} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	l.collect()
	return l.input, ctx.Err()
}

// collect hands the units over, in an order that does not depend on timing.
func (l *load) collect() {
	for _, part := range l.parts() {
		if part.unit != nil {
			part.unit.Scope, part.unit.Base, part.unit.Clusters = part.scope, part.base, part.clusters
			part.unit.Informs = part.informs
			l.input.Units = append(l.input.Units, part.unit)
		}
	}
	for _, f := range l.files {
		if f.scope == model.Reported && f.format != otherFormat {
			l.input.Files++
		}
		if f.scope == model.Reported && f.commented {
			l.input.Commented = append(l.input.Commented, f.path)
		}
		l.input.OpenShift = l.input.OpenShift || f.openShift
	}
	charts := map[*chart]bool{}
	for _, r := range l.renders {
		switch {
		case r.scope != model.Reported:
		case r.chart != nil:
			charts[r.chart] = true
		case r.closure != nil:
			l.input.Overlays++
		}
	}
	l.input.Charts = len(charts)
	l.input.Content, l.input.WritesTaint = l.content, l.writesTaint
}

// inParallel calls do for each item on every core, and returns the first error in the items' order.
func inParallel[Item any](l *load, stage string, items []Item, do func(Item) error) error {
	const mostWorkers = 8 // each may take up to the memory cap
	errs := make([]error, len(items))
	var next, done atomic.Int64
	var group sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), mostWorkers, len(items)) {
		group.Go(func() {
			for index := int(next.Add(1)) - 1; index < len(items) && l.ctx.Err() == nil; index = int(next.Add(1)) - 1 {
				errs[index] = do(items[index])
				if l.Progress != nil {
					l.Progress(stage, int(done.Add(1)), len(items))
				}
			}
		})
	}
	group.Wait()
	if index := slices.IndexFunc(errs, func(err error) bool { return err != nil }); index >= 0 {
		return errs[index]
	}
	return l.ctx.Err()
}
