package vfs

import (
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/kubetaint/kubetaint/internal/model"
)

// Checker puts the questions of many records to one view, each only once. It is safe for concurrent use.
type Checker struct {
	view    FS
	answers sync.Map
}

// Checker returns a checker for the view, in which no file may change while it is used.
func (f FS) Checker() *Checker { return &Checker{view: f} }

// Holds reports whether work that may read an area would get the same answers again.
func (c *Checker) Holds(answers []Answer, area []string) bool {
	for _, answer := range answers {
		if c.answer(answer.Call, area) != answer.Text {
			return false
		}
	}
	return true
}

func (c *Checker) answer(call Call, area []string) string {
	if call.Method != resolveCall {
		return c.ask(call)
	}
	resolved := c.ask(Call{locateCall, call.Path})
	if filepath.IsAbs(resolved) && !(FS{Paths: area}).Allows(resolved) {
		return failure(ErrOutside)
	}
	return resolved
}

func (c *Checker) ask(call Call) string {
	if known, found := c.answers.Load(call); found {
		return known.(string)
	}
	answer, isPlain := "", false
	if call.Method == locateCall {
		answer, isPlain = c.locateInFolder(call.Path)
	}
	if !isPlain {
		view, record := c.view.Recording()
		view.ask(call)
		answer = record.Answers[call]
	}
	c.answers.Store(call, answer)
	return answer
}

// locateInFolder resolves what is no symlink with one look, since its folder has most likely been resolved before.
func (c *Checker) locateInFolder(path string) (resolved string, isPlain bool) {
	parent := filepath.Dir(path)
	if parent == path || path != filepath.Clean(path) {
		return "", false
	}
	folder := c.ask(Call{locateCall, parent})
	if !filepath.IsAbs(folder) {
		return "", false
	}
	resolved = filepath.Join(folder, filepath.Base(path))
	info, err := c.view.store().lstat(resolved)
	return resolved, err == nil && info.Mode()&fs.ModeSymlink == 0
}

// failure is the answer to a call that failed.
func failure(err error) string { return "error: " + model.Reason(err).Error() }
