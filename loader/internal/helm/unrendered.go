package helm

import (
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/helm/chart"
	"github.com/kubetaint/kubetaint/loader/internal/manifest"
)

// textReader checks what values and templates spell out, where no render will show it.
type textReader struct {
	reader manifest.Reader
	result *manifest.Result
}

func newTextReader(reader manifest.Reader, result *manifest.Result) textReader {
	reader.Fragment = true
	return textReader{reader: reader, result: result}
}

func (t textReader) readValues(root *tree.Node) { t.result.Merge(t.reader.Values(root)) }

func (t textReader) readTemplate(template *chart.File) {
	if template.Source.Fetched {
		return
	}
	for _, document := range template.Text().Documents() {
		if t.reader.Wants(document.Content()) {
			t.result.Merge(t.reader.Recover(document))
		}
	}
}

func (t textReader) readChart(c *chart.Chart) {
	t.readValues(c.Values)
	for _, template := range c.Templates {
		t.readTemplate(template)
	}
	for _, subchart := range c.Subcharts {
		t.readChart(subchart)
	}
}
