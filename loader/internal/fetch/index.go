package fetch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"
)

// index is as much of a repository's index.yaml as a download needs.
type index struct {
	APIVersion string `yaml:"apiVersion"`
	Entries    map[string][]indexEntry
}

type indexEntry struct {
	Version string
	Digest  string
	URLs    []string
}

func parseIndex(data []byte) (*index, error) {
	unmarshal := yaml.Unmarshal
	if json.Valid(data) { // helm repo index --json
		unmarshal = json.Unmarshal
	}
	var parsed index
	if unmarshal(data, &parsed) != nil || parsed.APIVersion == "" {
		return nil, errors.New("the repository's index.yaml is not an index of charts")
	}
	return &parsed, nil
}

// choose picks a version as Helm does: the one that is spelled the same, or else the newest in the range.
// No version at all stands for the newest that is not a pre-release.
func (x *index) choose(name, version string) (indexEntry, error) {
	entries := x.Entries[name]
	if len(entries) == 0 {
		return indexEntry{}, fmt.Errorf("the repository has no chart named %q", name)
	}
	wanted := cmp.Or(version, "*")
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return indexEntry{}, fmt.Errorf("%q is neither a version nor a range of versions", version)
	}
	var chosen indexEntry
	var newest *semver.Version
	for _, entry := range entries {
		candidate, err := semver.NewVersion(entry.Version)
		if err != nil {
			continue
		}
		if entry.Version == version {
			return entry, nil
		}
		isNewer := newest == nil || candidate.GreaterThan(newest)
		if isNewer && constraint.Check(candidate) {
			chosen, newest = entry, candidate
		}
	}
	if newest == nil {
		return indexEntry{}, fmt.Errorf("the repository has no version of %q that matches %q", name, wanted)
	}
	return chosen, nil
}
