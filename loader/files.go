package loader

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/vfs"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
	"github.com/kubetaint/kubetaint/loader/internal/pools"
)

var openShiftAPI = regexp.MustCompile(`apiVersion"?: *["']?[\w.]*openshift\.io/|node\.openshift\.io/os_id`)

// readFiles surveys every file, and parses those that stand on their own and are reported or tell of the cluster.
func (l *load) readFiles() error {
	return inParallel(l, "reading", l.files, func(f *file) error {
		if f.format == archiveFormat || f.format == otherFormat && f.err == nil {
			return nil
		}
		text, err := l.open(f)
		if text == nil {
			return err
		}
		f.commented = strings.Contains(text.Content, "kubetaint:ignore") || strings.Contains(text.Content, manifest.IgnoreAnnotation)
		f.openShift = f.chart == nil && strings.Contains(text.Content, "openshift.io/") && openShiftAPI.MatchString(text.Content)
		if f.format = refine(f, text.Content); f.format == terraformFormat {
			f.consumed = true
			l.surveyModule(f, text.Content)
		} else if f.consumed || f.scope != model.Reported {
			f.topics = survey(f.format, text)
		}
		if !f.consumed && (f.scope == model.Reported || f.topics.Has(manifest.Cluster|manifest.Deployers) || slices.Contains(l.poolPaths, f.path)) {
			l.parse(f, text)
		} else if f.topics.Has(manifest.Deployers) && f.chart == nil {
			f.deployers = l.reader.Text(text).Deployers
		}
		return nil
	})
}

// open reads a file. Failing is an error for one that the user named, and a finding for one that was found.
func (l *load) open(f *file) (*tree.Text, error) {
	err := f.err
	if err == nil {
		var text *tree.Text
		if text, err = l.text(f.path); err == nil {
			return text, nil
		}
	}
	if (l.targets[f.path] || slices.Contains(l.poolPaths, f.path)) && !errors.Is(err, vfs.ErrTooLarge) {
		return nil, cannotRead(l.show(f.path), err)
	}
	f.unit = problemUnit(vfs.Unreadable(model.FileStart(f.path), "this file", err))
	return nil, nil
}

func problemUnit(problems ...model.Problem) *model.Unit {
	return &model.Unit{Contents: model.Contents{Problems: problems}}
}

// refine tells by its content what a template, or a named file without a telling name, is.
func refine(f *file, content string) format {
	switch first, _, _ := strings.Cut(content, "\n"); {
	case f.format != templateFormat || f.consumed:
		return f.format
	case strings.HasPrefix(first, "#!") && strings.Contains(first, "sh"), strings.Contains(filepath.Base(f.path), ".sh."):
		return shellFormat
	case pools.IsMultipart(content), pools.IsBottlerocket(content) && !strings.Contains(content, "apiVersion"):
		return userDataFormat
	}
	return f.format
}

func survey(format format, text *tree.Text) manifest.Topics {
	switch {
	case format == shellFormat:
		return manifest.SurveyScript(text.Content)
	case format != userDataFormat:
		return manifest.Survey(text)
	case pools.IsBottlerocket(text.Content), pools.IsMultipart(text.Content) && pools.InScript(text.Content):
		return manifest.Entries | manifest.Cluster
	}
	return 0
}

func (l *load) parse(f *file, text *tree.Text) {
	var result manifest.Result
	switch {
	case f.format != shellFormat && f.format != userDataFormat:
		result = l.reader.Text(text)
	case survey(f.format, text) == 0:
	case f.format == shellFormat:
		result = l.reader.Script(text)
	default:
		result.Contents = pools.UserData(text)
	}
	if len(result.Problems) > 0 {
		f.topics = survey(f.format, text)
	}
	if f.format == templateFormat {
		// The file may not be YAML at all.
		result.Problems = slices.DeleteFunc(result.Problems, func(problem model.Problem) bool {
			return problem.Broken && !strings.Contains(text.Content, "apiVersion")
		})
	} else if strings.Contains(text.Content[:min(len(text.Content), 64)], "\x00") {
		result.Problems = append(result.Problems, model.Problem{
			Span: model.FileStart(f.path), Message: "this file is not text, or is UTF-16 without a byte order mark", Hint: "save it as UTF-8",
		})
	}
	f.unit, f.deployers = &model.Unit{Contents: result.Contents}, result.Deployers
}
