package fetch

import (
	"fmt"
	"testing"
)

// BenchmarkParseIndex parses an index of 20,000 versions, as the largest public repositories have.
func BenchmarkParseIndex(b *testing.B) {
	data := []byte("apiVersion: v1\nentries:\n")
	for chart := range 100 {
		data = fmt.Appendf(data, "  chart%d:\n", chart)
		for version := range 200 {
			data = fmt.Appendf(data, "  - version: 1.%d.0\n    digest: %s\n    urls: [chart.tgz]\n", version, sumOf(nil))
			for field := range 25 {
				data = fmt.Appendf(data, "    field%d: some words about this chart\n", field)
			}
		}
	}
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := parseIndex(data); err != nil {
			b.Fatal(err)
		}
	}
}
