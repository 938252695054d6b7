package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/kubetaint/kubetaint/internal/config"
	"github.com/kubetaint/kubetaint/internal/lint"
	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/safefile"
	"github.com/kubetaint/kubetaint/internal/spell"
)

func (r *lintRun) checkFixFlags(paths []string) error {
	switch {
	case !r.fix && !r.diff:
	case r.fix && r.diff:
		return errors.New("--fix writes the fixes and --diff only prints them: give one")
	case r.writeBaseline != "":
		return errors.New("--write-baseline accepts every finding, which leaves nothing to fix: fix first")
	case slices.Contains(paths, "-"):
		return errors.New("standard input cannot be fixed: name the files")
	case r.diff && r.format != "text":
		return errors.New("--diff prints a patch in place of the report: use --output FORMAT=FILE for that")
	}
	return nil
}

// judge returns the findings that will stand when the run ends, and the fixes if any were asked for.
func (r *lintRun) judge(ctx context.Context) (*model.Result, *lint.Mending, error) {
	if !r.fix && !r.diff {
		result, err := lint.Run(ctx, r.options)
		return result, nil, err
	}
	mending, err := lint.Mend(ctx, r.options)
	switch {
	case err != nil:
		return nil, nil, err
	case r.diff:
		return mending.Before, mending, nil
	}
	return mending.After, mending, nil
}

// deliver prints or writes the fixes. No file is written unless all of them can be.
func (r *lintRun) deliver(mending *lint.Mending) error {
	directory, verb := r.options.Directory, "fixed"
	for _, change := range mending.Changes {
		var err error
		if r.diff {
			_, err = io.WriteString(r.Stdout, change.Patch(cmp.Or(config.GitTop(directory), directory)))
		} else if now, _ := os.ReadFile(change.Path); !bytes.Equal(now, change.Before) {
			err = errors.New("it changed during the run")
		} else {
			err = safefile.Writable(change.Path)
		}
		if err != nil {
			return model.FileError("fix", model.Relative(directory, change.Path), err)
		}
	}
	for i := 0; i < len(mending.Changes) && r.fix; i++ {
		if err := safefile.Write(mending.Changes[i].Path, mending.Changes[i].After); err != nil {
			if i > 0 {
				err = fmt.Errorf("%w; it is unchanged, after %s had been fixed", model.Reason(err), spell.Count(i, "file"))
			}
			return model.FileError("fix", model.Relative(directory, mending.Changes[i].Path), err)
		}
	}
	for i := 0; i < len(mending.Dropped) && !r.quiet; i++ {
		left := mending.Dropped[i].Span.Error(directory, "not fixed, because a render with the fix showed another difference, or the same fault")
		_, _ = fmt.Fprintf(r.Stderr, "kubetaint: %s\n", oneLine(left.Error()))
	}
	if r.diff {
		verb = "--fix would fix"
	}
	if !r.quiet && (mending.Fixed > 0 || r.diff) {
		_, _ = fmt.Fprintf(r.Stderr, "kubetaint: %s %s in %s\n", verb, spell.Count(mending.Fixed, "finding"), spell.Count(len(mending.Changes), "file"))
	}
	return nil
}
