package terraform

import (
	"path/filepath"
	"strings"
)

// extension returns a file's extension before any .json, in lower case.
func extension(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".json"))
}

func isJSON(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

// IsCode reports whether a file is written for the module in its folder.
func IsCode(path string) bool { return extension(path) == ".tf" || extension(path) == ".tofu" }

// IsVariables reports whether a file holds values for variables.
func IsVariables(path string) bool { return extension(path) == ".tfvars" }

// LoadsByItself reports whether Terraform reads a file of values without being asked to.
func LoadsByItself(path string) bool {
	name := strings.TrimSuffix(filepath.Base(path), ".json")
	return name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars")
}

// isMiscased reports whether Terraform passes over a file of code because its extension has capitals, as main.TF has.
func isMiscased(path string) bool {
	return IsCode(path) && filepath.Ext(strings.TrimSuffix(path, ".json")) != extension(path)
}

func isOverride(path string) bool {
	stem := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".json"), extension(path))
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// isShadowed reports whether OpenTofu reads a .tofu or .tofu.json file in place of this one.
func (e *evaluation) isShadowed(path string) bool {
	for _, syntax := range []string{"", ".json"} {
		if stem, found := strings.CutSuffix(path, ".tf"+syntax); found {
			return e.FS.Exists(stem + ".tofu" + syntax)
		}
	}
	return false
}
