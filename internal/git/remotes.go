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
	data := readFile(filepath.Join(commonDirectory(top), "config"))
	settings := config.New()
	if config.NewDecoder(bytes.NewReader(data)).Decode(settings) != nil {
		return nil
	}
	var urls []string
	for _, remote := range settings.Section("remote").Subsections {
		urls = append(urls, remote.OptionAll("url")...)
	}
	return urls
}
