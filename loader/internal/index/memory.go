package index

import (
	"hash/maphash"
	"sync"

	"github.com/kubetaint/kubetaint/loader/internal/manifest"
)

// Memory keeps what was made of each file for the later loads of one process. It is safe for concurrent use.
// Those loads share what it holds, so none may change that. A nil memory keeps nothing.
type Memory struct{ entries sync.Map }

// reading is one way to read one file.
type reading struct {
	purpose, path string
	reader        manifest.Reader
	role          role
}

// role is all else that decides what becomes of a file.
type role struct {
	format                                        Format
	isReported, isConsumed, isInChart, holdsPools bool
}

type remembered[Value any] struct {
	content uint64
	value   Value
}

var seed = maphash.MakeSeed()

// recall returns what was last made of the same bytes, or else makes it.
func recall[Value any](m *Memory, key reading, data []byte, work func() Value) Value {
	if m == nil {
		return work()
	}
	content := maphash.Bytes(seed, data)
	if entry, found := m.entries.Load(key); found && entry.(remembered[Value]).content == content {
		return entry.(remembered[Value]).value
	}
	value := work()
	m.entries.Store(key, remembered[Value]{content, value})
	return value
}
