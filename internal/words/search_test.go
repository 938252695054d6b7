package words

import (
	"strings"
	"testing"
)

func FuzzIndexAgreesWithTheLibrary(f *testing.F) {
	for _, seed := range [][2]string{
		{"", ""}, {"a", ""}, {"", "a"},
		{"kube_node", "kube_node"},
		{"_node x_node kube_node", "kube_node"},
		{"Version talosVersio", "talosVersion"},
		{"eZeeZ", "eeZ"},
		{"Z", "eeZ"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, text, word string) {
		if got, want := Index(text, word), strings.Index(text, word); got != want {
			t.Errorf("Index(%q, %q) = %d, want %d", text, word, got, want)
		}
	})
}
