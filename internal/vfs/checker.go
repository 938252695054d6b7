package vfs

import (
	"strings"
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
	if !strings.HasPrefix(resolved, failed) && !(FS{Paths: area}).Allows(resolved) {
		return failure(ErrOutside)
	}
	return resolved
}

func (c *Checker) ask(call Call) string {
	if known, found := c.answers.Load(call); found {
		return known.(string)
	}
	view, record := c.view.Recording()
	view.ask(call)
	c.answers.Store(call, record.Answers[call])
	return record.Answers[call]
}

// failed opens the answer to a call that failed.
const failed = "error: "

func failure(err error) string { return failed + model.Reason(err).Error() }
