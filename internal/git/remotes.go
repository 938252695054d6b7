package git

import (
	"bytes"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// Remotes returns the URLs of a work tree's remotes. Without a configuration that can be read, there are none.
func Remotes(top string) []string {
	if top == "" {
		return nil
	}
	var urls []string
	for _, remote := range configuration(top).Section("remote").Subsections {
		urls = append(urls, remote.OptionAll("url")...)
	}
	return urls
}

// configuration returns a repository's own settings, as far as they can be read.
func configuration(top string) *config.Config {
	settings := config.New()
	_ = config.NewDecoder(bytes.NewReader(readFile(filepath.Join(commonDirectory(top), "config")))).Decode(settings)
	return settings
}

// RemoteNames returns the names of a work tree's remotes.
func RemoteNames(top string) (names []string) {
	for _, remote := range configuration(top).Section("remote").Subsections {
		names = append(names, remote.Name)
	}
	return names
}
