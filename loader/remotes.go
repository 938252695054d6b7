package loader

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"

	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/kubetaint/kubetaint/internal/git"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/deploy"
)

// repositories is what tells this repository from others.
type repositories struct {
	// own holds the names of its remotes, and sources the addresses that Flux's objects of each name have.
	own     []string
	sources map[string][]string
}

// repositoryName leaves out the host and the owner, which a fork or a mirror changes.
func repositoryName(address string) string {
	return strings.ToLower(strings.TrimSuffix(path.Base(strings.ReplaceAll(address, ":", "/")), ".git"))
}

func (l *load) learnRepositories() {
	l.repositories.sources = map[string][]string{}
	for _, f := range l.files {
		for _, d := range f.deployers {
			if d.Path == "" {
				l.repositories.sources[d.Source] = append(l.repositories.sources[d.Source], d.Repository)
			}
		}
	}
	data, _, _ := l.fsys.Read(filepath.Join(git.Top(l.Root), ".git", "config")) // without it, no remote is known
	settings := gitconfig.New()
	if gitconfig.NewDecoder(bytes.NewReader(data)).Decode(settings) == nil {
		for _, remote := range settings.Section("remote").Subsections {
			l.repositories.own = append(l.repositories.own, repositoryName(remote.Option("url")))
		}
	}
	// The source that Flux bootstraps is the repository that holds it.
	for _, address := range l.repositories.sources["flux-system"] {
		l.repositories.own = append(l.repositories.own, repositoryName(address))
	}
}

// isElsewhere reports whether a deployer plainly takes its files from another repository.
func (l *load) isElsewhere(d deploy.Deployer) bool {
	if l.repositories.sources == nil {
		l.learnRepositories()
	}
	addresses := l.repositories.sources[d.Source]
	if d.Repository != "" {
		addresses = []string{d.Repository}
	}
	return len(addresses) > 0 && len(l.repositories.own) > 0 && !slices.ContainsFunc(addresses, func(address string) bool {
		return tree.HasPlaceholder(address) || slices.Contains(l.repositories.own, repositoryName(address))
	})
}
