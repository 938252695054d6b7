package tree

import (
	"bytes"
	"encoding/gob"
	"testing"

	"github.com/kubetaint/kubetaint/internal/model"
)

func TestAPiecedStringKeepsItsPlacesThroughGob(t *testing.T) {
	const skipped = "one\ntwo\n"
	file := NewText(skipped+"a: 1\nnodeSelector:\n  pool: batch\n", &model.Source{File: "/values"})
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(file.Sub(len(skipped), len(file.Content)).Node()); err != nil {
		t.Fatal(err)
	}
	var received Node
	if err := gob.NewDecoder(&data).Decode(&received); err != nil {
		t.Fatal(err)
	}
	root, err := received.Embedded().Parse()
	if err != nil {
		t.Fatal(err)
	}
	span := root.Get("nodeSelector", "pool").Span
	if want := (model.Position{File: "/values", Line: 5, Column: 9}); span.Position() != want || !span.Exact() {
		t.Errorf("the value is at %+v, want exactly %+v", span.Position(), want)
	}
}
