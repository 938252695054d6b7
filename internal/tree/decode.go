package tree

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kubetaint/kubetaint/internal/model"
)

// Decode turns a file's bytes into text as kubectl does: UTF-8, unless a byte order mark says UTF-16.
func Decode(data []byte) string {
	// The decoders replace what is invalid, so there is no error to handle.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return string(text)
}

// DecodeText decodes a file for parsing. A lone carriage return ends a line in YAML, so it becomes a line feed.
func DecodeText(data []byte, source *model.Source) *Text {
	content := Decode(data)
	if strings.Count(content, "\r") != strings.Count(content, "\r\n") {
		content = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(content)
	}
	return NewText(content, source)
}
