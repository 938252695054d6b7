package index

import (
	"hash/maphash"
	"slices"
	"sync"

	"github.com/kubetaint/kubetaint/loader/internal/manifest"
)

// Memory keeps what was made of each file for the later loads of one process. It is safe for concurrent use.
// Those loads share what it holds, so none may change that. A nil memory keeps nothing.
type Memory struct {
	mutex sync.Mutex
	// byPath holds a file's readings, of which there are few.
	byPath map[string][]remembered
}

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

type remembered struct {
	reading
	content uint64
	value   any
}

var seed = maphash.MakeSeed()

// recall returns what was last made of the same bytes, or else makes it.
func recall[Value any](m *Memory, key reading, data []byte, work func() Value) Value {
	if m == nil {
		return work()
	}
	content := maphash.Bytes(seed, data)
	if value := m.find(key, content); value != nil {
		return value.(Value)
	}
	value := work()
	m.keep(remembered{key, content, value})
	return value
}

func (m *Memory) find(key reading, content uint64) any {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, entry := range m.byPath[key.path] {
		if entry.content == content && entry.reading == key {
			return entry.value
		}
	}
	return nil
}

func (m *Memory) keep(entry remembered) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.byPath == nil {
		m.byPath = map[string][]remembered{}
	}
	others := slices.DeleteFunc(m.byPath[entry.path], func(other remembered) bool { return other.reading == entry.reading })
	m.byPath[entry.path] = append(others, entry)
}
