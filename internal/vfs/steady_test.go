package vfs

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/kubetaint/kubetaint/internal/git/gittest"
)

// typing is a repository in which two files have buffers, and one piece of work that reads only the first of them.
type typing struct {
	top     string
	memory  *Memory
	buffers map[string][]byte
	key     string
	runs    int
}

func newTyping(t *testing.T) *typing {
	top := filepath.Join(gittest.Folder(t), "top")
	gittest.Write(t, top, files{"a.yaml": "a", "b/c.yaml": "c", "other/c.yaml": "other", "link": "-> b/c.yaml", ".gitignore": "ignored*"})
	gittest.Commit(t, top, nil)
	gittest.Write(t, top, files{"ignored.yaml": "i", "typed": "t", "../beside/kept": "k"})
	buffers := map[string][]byte{filepath.Join(top, "read"): []byte("r"), filepath.Join(top, "typed"): []byte("t")}
	return &typing{top: top, memory: &Memory{MostBytes: 1 << 20}, buffers: buffers}
}

func (s *typing) work(view FS) (string, error) {
	seen := fmt.Sprint(s.key, walked(view), view.Exists(filepath.Join(s.top, "../beside/later")))
	for _, name := range []string{"a.yaml", "link", "read", "b/missing"} {
		data, _, err := view.Read(filepath.Join(s.top, name))
		seen += fmt.Sprint(string(data), err)
	}
	return seen, nil
}

func (s *typing) view() FS { return FS{Paths: []string{s.top}, Buffers: s.buffers} }

// derive does what a load does.
func (s *typing) derive() string {
	for s.memory.Doubt(); ; {
		view, wasRight := s.view().Steady(s.memory)
		seen, _ := Derive(view, s.key, func(view FS) (string, error) {
			s.runs++
			return s.work(view)
		})
		if wasRight() {
			return seen
		}
	}
}

func TestWorkIsNotRepeatedWhileOnlyOtherBuffersChange(t *testing.T) {
	s := newTyping(t)
	s.derive()
	s.buffers[filepath.Join(s.top, "typed")] = []byte("more")
	gittest.Write(t, s.top, files{"a.yaml": "a", "typed": "saved"})
	if s.derive(); s.runs != 1 {
		t.Errorf("the work was done %d times", s.runs)
	}
}

func TestDerivedWorkIsNeverStale(t *testing.T) {
	write := func(written files) func(*typing) {
		return func(s *typing) { gittest.Write(t, s.top, written) }
	}
	for name, change := range map[string]func(*typing){
		"a file is rewritten":              write(files{"a.yaml": "b"}),
		"a file is deleted":                write(files{"b/c.yaml": ""}),
		"a file that was looked for comes": write(files{"b/missing": "m"}),
		"one comes where nothing is read":  write(files{"../beside/later": "l"}),
		"a link leads elsewhere":           write(files{"link": "-> other/c.yaml"}),
		"nothing is ignored any more":      write(files{".gitignore": ""}),
		"an ignored file is added to git":  func(s *typing) { gittest.Run(t, s.top, "add", "-f", "ignored.yaml") },
		"a buffer that was read changes":   func(s *typing) { s.buffers[filepath.Join(s.top, "read")] = []byte("more") },
		"a new file is opened":             func(s *typing) { s.buffers[filepath.Join(s.top, "b", "new")] = nil },
		"the key changes":                  func(s *typing) { s.key = "other" },
	} {
		s := newTyping(t)
		before := s.derive()
		settle(s.memory)
		change(s)
		want, _ := s.work(s.view())
		if got := s.derive(); got != want || got == before {
			t.Errorf("when %s, %q became %q, want %q", name, before, got, want)
		}
	}
}

func TestAFileThatChangesAndChangesBackEndsASteadyTime(t *testing.T) {
	s := newTyping(t)
	view, _ := s.view().Steady(s.memory)
	path := filepath.Join(s.top, "a.yaml")
	for _, content := range []string{"a", "for a moment", "a"} {
		s.memory.Doubt()
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		if data, err := view.ReadResolved(path); string(data) != content {
			t.Fatalf("read %q, %v", data, err)
		}
	}
	if later, _ := s.view().Steady(s.memory); later.steady == view.steady {
		t.Error("what was made of the passing text is still shared")
	}
}
