package lint

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/kubetaint/kubetaint/internal/model"
)

// Confirm lints the paths, and leaves edits only on the findings that Mend would fix.
func Confirm(ctx context.Context, options Options) (*model.Result, error) {
	const mostTrials = 24 // a run that fixes nothing must stay quick
	m := newMender(options, mostTrials)
	result, err := Run(ctx, m.Options)
	if err != nil {
		return nil, err
	}
	for _, finding := range result.Findings {
		// A pipe can be neither read again nor replaced.
		if len(finding.Edits) > 0 && !view(m.Options.Options).IsRegular(finding.Edits[0].Span.File()) {
			m.refused[finding.Fingerprint] = true
		}
	}
	for _, removals := range []bool{false, true} {
		batch := m.batch(result, removals)
		if !m.mayHideARender(batch) {
			batch = slices.DeleteFunc(batch, standsAlone)
		}
		if len(batch) == 0 {
			continue
		}
		if _, err := m.sift(ctx, batch); err != nil {
			m.refuse(batch) // the findings stand, whatever keeps their fixes from being tried
		}
	}
	m.withdraw(result)
	return result, ctx.Err()
}

// mayHideARender reports whether the findings' roots exclude anything, which may be an overlay that their files feed.
func (m *mender) mayHideARender(findings []model.Finding) bool {
	options := m.Options
	options.Paths = editedFiles(findings)
	return slices.ContainsFunc(groupByRoot(options), func(group *Group) bool {
		return group.configure(options) != nil || len(group.Config.Exclude) > 0
	})
}

// standsAlone reports whether a finding lies in a plain manifest that feeds no render, so that its text alone decides.
func standsAlone(finding model.Finding) bool {
	rendered := slices.ContainsFunc(finding.Objects, func(object model.ObjectRef) bool { return object.Via != "" || object.Kind == "" })
	isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(finding.Span.File()))
	return isManifest && !rendered && len(finding.Objects) > 0
}
