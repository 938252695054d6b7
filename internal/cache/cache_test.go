package cache

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFolder(t *testing.T) {
	home := t.TempDir()
	t.Chdir(home)
	t.Setenv("HOME", home)
	parent, _ := os.UserCacheDir()
	for setting, want := range map[string]string{"": filepath.Join(parent, "kubetaint"), "kept": filepath.Join(home, "kept")} {
		t.Setenv("KUBETAINT_CACHE", setting)
		if got, err := Folder(); got != want || err != nil {
			t.Errorf("KUBETAINT_CACHE=%s: got %q and %v, want %q", setting, got, err, want)
		}
	}
}
