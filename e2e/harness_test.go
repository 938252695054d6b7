//go:build e2e

// Package e2e tests bin/kubetaint with the real tools around it. make e2e runs it.
package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var checkout, _ = filepath.Abs("..")

// scratch is a folder to run commands in, with kubetaint on PATH.
type scratch struct {
	*testing.T
	folder string
	env    []string
}

func newScratch(t *testing.T) *scratch {
	return &scratch{t, t.TempDir(), []string{
		"PATH=" + filepath.Join(checkout, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"), "CHECKOUT=" + checkout,
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com", "PRE_COMMIT_HOME=" + t.TempDir(), "KUBETAINT_CACHE=" + t.TempDir(),
	}}
}

func (s *scratch) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scratch) write(name, content string) {
	s.Helper()
	path := filepath.Join(s.folder, name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o755))
	s.must(os.WriteFile(path, []byte(content), 0o644))
}

// run runs a shell script, checks its exit status and that its output has the parts, and returns that output.
func (s *scratch) run(script string, status int, parts ...string) string {
	s.Helper()
	command := exec.CommandContext(s.Context(), "bash", "-euo", "pipefail", "-c", script)
	command.Dir, command.Env = s.folder, append(os.Environ(), s.env...)
	output, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		s.must(err)
	}
	if got := command.ProcessState.ExitCode(); got != status {
		s.Fatalf("%s: exit %d, want %d:\n%s", script, got, status, output)
	}
	for _, part := range parts {
		if !strings.Contains(string(output), part) {
			s.Errorf("%s: want %q in:\n%s", script, part, output)
		}
	}
	return string(output)
}
