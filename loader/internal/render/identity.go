package render

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/kubetaint/kubetaint/internal/tree"
)

// identify returns the digest of a job whose view has only its area.
func (r *Renderer) identify(j job) (key, error) {
	digest := sha256.New()
	_, _ = fmt.Fprintf(digest, "%x %s\n", r.Workers.program(), r.Timeout)
	if j.Chart != nil {
		// The values are most of a job, and the same trees come up in other releases and in the base revision.
		_, _ = fmt.Fprintln(digest, len(j.Chart.Values))
		for _, root := range j.Chart.Values {
			sum, err := r.Workers.digestOf(root)
			if err != nil {
				return key{}, err
			}
			digest.Write(sum[:])
		}
		j.Chart = new(*j.Chart)
		j.Chart.Values = nil
	}
	data, err := codec().Encode(j)
	digest.Write(data)
	return key(digest.Sum(nil)), err
}

func (w *Workers) digestOf(root *tree.Node) (key, error) {
	once, _ := w.digests.LoadOrStore(root, sync.OnceValues(func() (key, error) {
		data, err := root.MarshalBinary()
		return sha256.Sum256(data), err
	}))
	return once.(func() (key, error))()
}

// ForgetTrees lets go of the values of earlier loads.
func (w *Workers) ForgetTrees() { w.digests.Clear() }
