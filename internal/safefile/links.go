package safefile

import (
	"os"
	"path/filepath"
)

// LinkOnTheWay returns a symlink that a write to an absolute path would follow, and that lies in an untrusted folder.
// It returns nothing if there is none.
func LinkOnTheWay(path string, untrusted func(folder string) bool) string {
	const mostLinks = 40 // as many as Linux follows
	waiting := []string{path}
	for i := 0; i < len(waiting) && i <= mostLinks; i++ {
		for part := waiting[i]; part != filepath.Dir(part); part = filepath.Dir(part) {
			target, err := os.Readlink(part)
			if err != nil {
				continue
			}
			folder, err := filepath.EvalSymlinks(filepath.Dir(part))
			if err != nil || untrusted(folder) {
				return part
			}
			if !filepath.IsAbs(target) {
				target = filepath.Join(folder, target)
			}
			waiting = append(waiting, filepath.Clean(target))
		}
	}
	return ""
}
