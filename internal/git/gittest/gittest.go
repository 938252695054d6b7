// Package gittest makes repositories for tests, with the real git.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Folder returns a new, resolved folder.
func Folder(t testing.TB) string {
	t.Helper()
	folder, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

// Run runs git in a folder and returns what it printed. Without git it skips the test.
func Run(t testing.TB, folder string, arguments ...string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	settings := []string{"-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "gc.auto=0"}
	command := exec.Command("git", append(settings, arguments...)...)
	// In a hook, git's variables would point at the user's own repository.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	command.Env = append(command.Env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", arguments, err, output)
	}
	return strings.TrimSpace(string(output))
}

// Write writes files under a folder. The content "-> TARGET" makes a symlink, and no content removes the file.
func Write(t testing.TB, folder string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(folder, name)
		err := os.RemoveAll(path)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o755)
		}
		if err != nil {
			t.Fatal(err)
		}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			err = os.Symlink(target, path)
		} else if content != "" {
			err = os.WriteFile(path, []byte(content), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// Commit writes files, commits all that a folder holds, and returns the hash. It makes the repository if need be.
func Commit(t testing.TB, top string, files map[string]string) string {
	t.Helper()
	Run(t, top, "init", "-q", "-b", "main")
	Write(t, top, files)
	Run(t, top, "add", "--all", "--force")
	Run(t, top, "commit", "-q", "--allow-empty", "-m", "change")
	return Run(t, top, "rev-parse", "HEAD")
}
