package lint

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kubetaint/kubetaint/internal/git"
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/loader"
)

// Since is the revision that a run compares the working tree with.
type Since struct {
	// Name is what the user gave, and Base its merge base with HEAD.
	Name string
	Base *git.Revision
}

// BaseError means that the base revision has settings or paths with which no run is possible.
type BaseError struct{ error }

func (e BaseError) Error() string { return "the base revision cannot be checked: " + e.error.Error() }

// LoadBase reads what a group's paths held in the base revision, with the configuration that they had there.
func (g *Group) LoadBase(ctx context.Context, options Options) (*Group, error) {
	revision := &git.Revision{Top: options.Since.Base.Top, Commit: options.Since.Base.Commit, Spare: g.givenFiles(options)}
	base := &Group{Options: g.Options, Input: &model.Input{}}
	base.Revision, base.Edited, base.Documents = revision, nil, options.Documents
	if base.Paths = pathsInBase(base.Options); len(base.Paths) == 0 {
		return base, nil
	}
	// The change may add the very policy that a flag turns on.
	options.Enable = slices.DeleteFunc(slices.Clone(options.Enable), isPolicy)
	options.Disable = slices.DeleteFunc(slices.Clone(options.Disable), isPolicy)
	err := base.configure(options)
	if err == nil {
		base.Input, err = loader.Load(ctx, base.Options)
	}
	switch {
	case revision.Lacked() != nil:
		return nil, fmt.Errorf("--since: %w; if this is a partial clone, run git fetch --refetch --no-filter", revision.Lacked())
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, BaseError{err}
	}
	// With its last pool gone, nothing had the overlays built whose workloads ran there.
	if len(base.Input.Clusters) > len(g.Input.Clusters) && !g.AllWorkloads {
		g.AllWorkloads = true
		g.Input, err = loader.Load(ctx, g.Options)
	}
	return base, err
}

// givenFiles returns what the flags and the configuration name beside the paths. Such a file may be made for the run.
func (g *Group) givenFiles(options Options) (files []string) {
	named := slices.Concat(g.Cluster, g.Values, g.Charts, g.Config.Charts, options.Policies, []string{options.ConfigFile, g.Cache})
	for _, cluster := range g.Config.Clusters {
		named = append(named, cluster.Pools...)
	}
	for _, name := range named {
		if name != "" {
			files = append(files, locate(g.Options, name))
		}
	}
	return files
}

// pathsInBase returns the paths that the base has. One that it lacks may have moved from anywhere in the root.
func pathsInBase(options loader.Options) (paths []string) {
	for _, path := range options.Paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(options.Directory, path)
		}
		if !view(options).Exists(path) {
			path = options.Root
		}
		if path != "" && view(options).Exists(path) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}
