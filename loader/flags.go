package loader

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/loader/internal/helm"
)

// planFlaggedRelease applies the value flags to the one chart that the paths stand for.
func (l *load) planFlaggedRelease() (*chart, error) {
	sets, err := l.sets()
	if err != nil || len(sets)+len(l.Values) == 0 {
		return nil, err
	}
	var candidates []string
	var chosen *chart
	for _, c := range l.charts {
		if !c.Library && slices.ContainsFunc(c.files, func(f *file) bool { return f.scope == model.Reported }) {
			chosen, candidates = c, append(candidates, l.show(c.Path))
		}
	}
	switch {
	case len(candidates) == 0:
		return nil, errors.New("--values and --set need a chart, and the paths hold none")
	case len(candidates) > 1:
		return nil, fmt.Errorf("--values and --set need one chart, and the paths hold %d (%s, %s): name one, or list releases: in .kubetaint.yaml",
			len(candidates), candidates[0], candidates[1])
	}
	var values []string
	for _, path := range l.Values {
		resolved, err := l.resolve(path)
		if err != nil {
			return nil, fmt.Errorf("--values: %w", err)
		}
		if read := l.readValues(resolved); read.text == nil {
			return nil, fmt.Errorf("--values: %w", cannotRead(path, read.err))
		}
		values = append(values, resolved)
	}
	r := l.planRelease(chosen, values)
	r.scope, r.job.Chart.Sets, r.job.Chart.Reader.Via = model.Reported, sets, l.show(chosen.Path)
	for i := range r.problems {
		r.problems[i].Broken = true
	}
	return chosen, nil
}

// sets returns the --set flags in the order in which Helm applies them.
func (l *load) sets() ([]helm.Set, error) {
	var sets []helm.Set
	flags := []string{"set-json", "set", "set-string", "set-file"}
	for i, texts := range [][]string{l.SetJSON, l.Set, l.SetString, l.SetFile} {
		for _, text := range texts {
			set := helm.Set{Flag: flags[i], Text: text, Files: map[string]string{}}
			if err := l.completeSet(set); err != nil {
				return nil, fmt.Errorf("--%s: %w", set.Flag, err)
			}
			sets = append(sets, set)
		}
	}
	return sets, nil
}

func (l *load) completeSet(set helm.Set) error {
	names, err := set.FileNames()
	if err != nil {
		return err
	}
	for _, name := range names {
		path, err := l.resolve(name)
		if err != nil {
			return err
		}
		text, err := l.text(path)
		if err != nil {
			return cannotRead(name, err)
		}
		set.Files[name] = text.Content
	}
	return set.Apply(map[string]any{})
}
