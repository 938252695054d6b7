// Package cache says where kubetaint keeps what it can make again. The folder may be deleted at any time.
package cache

import (
	"fmt"
	"os"
	"path/filepath"
)

// Folder returns the absolute path of the cache, which may not exist yet:
// KUBETAINT_CACHE, or else kubetaint in the user's cache folder.
func Folder() (string, error) {
	if folder := os.Getenv("KUBETAINT_CACHE"); folder != "" {
		return filepath.Abs(folder)
	}
	parent, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder, so set KUBETAINT_CACHE: %w", err)
	}
	return filepath.Abs(filepath.Join(parent, "kubetaint"))
}
