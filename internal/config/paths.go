package config

// ReleasePaths returns the charts and the values files that the releases name.
func (c *Config) ReleasePaths() (paths []string) {
	for _, release := range c.Releases {
		paths = append(paths, release.Chart)
		paths = append(paths, release.Values...)
	}
	return paths
}
