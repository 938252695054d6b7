package lint

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubetaint/kubetaint/internal/config"
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/spell"
	"github.com/kubetaint/kubetaint/rules"
)

// configure reads a group's configuration and lays the flags over it.
func (g *Group) configure(options Options) error {
	g.rules = rules.All()
	reader := config.Reader{Directory: g.Directory, Area: []string{g.Directory, g.Root, config.GitTop(g.Root)}, Rules: model.RuleNames(g.rules)}
	path := options.ConfigFile
	if path != "" {
		reader.Area = append(reader.Area, filepath.Dir(path), config.GitTop(path))
	} else if _, err := os.Lstat(filepath.Join(g.Root, config.FileName)); err == nil && g.Root != "" {
		path = filepath.Join(g.Root, config.FileName)
	}
	g.Config = config.Config{Rules: map[string]model.Severity{}}
	if path != "" {
		var err error
		if g.Config, err = reader.Read(path); err != nil {
			return err
		}
	}
	// A change of settings can change any finding.
	if g.Root != "" && slices.ContainsFunc(g.Paths, func(named string) bool { return locate(g.Directory, named) == path }) {
		g.Paths = append(g.Paths, g.Root)
	}
	return g.override(options)
}

func (g *Group) override(options Options) error {
	settings := &g.Config
	settings.KubeVersion, settings.FailOn = cmp.Or(options.KubeVersion, settings.KubeVersion), cmp.Or(options.FailOn, settings.FailOn, "warning")
	settings.Baseline = cmp.Or(options.Baseline, settings.Baseline)
	for _, glob := range options.Exclude {
		pattern, valid := config.NewPattern(g.Directory, glob)
		if !valid {
			return fmt.Errorf("--exclude: %q is not a valid pattern", glob)
		}
		settings.Exclude = append(settings.Exclude, pattern)
	}
	names := model.RuleNames(g.rules)
	for _, name := range slices.Concat(options.Enable, options.Disable) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("unknown rule %q: %s", name, spell.Suggest(name, names))
		}
		if slices.Contains(options.Disable, name) {
			settings.Rules[name] = model.Off
		} else if settings.Rules[name] == model.Off {
			delete(settings.Rules, name)
		}
	}
	return nil
}

func (g *Group) isOff(rule string) bool {
	level, set := g.Config.Rules[rule]
	return set && level == model.Off
}

// threshold is the least level that fails the run, or Off if none does.
func (g *Group) threshold() model.Severity {
	level, _ := model.ParseSeverity(g.Config.FailOn) // "never" gives Off
	return level
}
