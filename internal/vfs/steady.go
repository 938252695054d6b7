package vfs

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
	"sync"
)

// steady is a time in which nothing changes but the text of buffers, as while a person types.
// The views of that time share it. It is safe for concurrent use.
type steady struct {
	journal
	// buffers are the paths that have one, in order.
	buffers []string

	// folders and listings are those of a still view.
	folders, listings sync.Map
	// verdicts holds a checker's for the evidence that read no buffer.
	verdicts sync.Map

	mutex sync.Mutex
	// derived has the latest first.
	derived []derivation
}

// derivation is what some work made of the files, and the buffers that it read.
type derivation struct {
	key, value any
	buffers    map[string][]byte
}

// Steady returns the view with its reads going through a memory, which has just been told to doubt. If the memory's last such view
// had buffers at the same paths, this one takes it that the disk is unchanged too, and the two share what they work out.
// The disk is asked meanwhile. If wasRight says no, all that came of the view must be thrown away, and the next one starts afresh.
func (f FS) Steady(m *Memory) (view FS, wasRight func() bool) {
	wasRight = func() bool { return true }
	if f.Revision != nil {
		return f.Remembering(m), wasRight // the journal would not show another commit
	}
	buffers := slices.Sorted(maps.Keys(f.Buffers))
	s := m.steady.Load()
	if s != nil && slices.Equal(s.buffers, buffers) && !s.isBroken.Load() {
		wasRight = sync.OnceValue(s.holds)
		go wasRight()
	} else {
		s = &steady{buffers: buffers}
		m.steady.Store(s)
	}
	f.memory, f.steady = m, s
	f.folders, f.listings = &s.folders, &s.listings
	return f, wasRight
}

// Derive returns what work makes of a view. A steady view gives an earlier value instead, if that was made for a deeply equal key
// and of the same buffers. So work may depend only on the key and on the view that it is given, and nobody may change the value.
func Derive[Value any](f FS, key any, work func(FS) (Value, error)) (Value, error) {
	if f.steady == nil {
		return work(f)
	}
	if value, found := f.steady.find(key, f.Buffers).(Value); found {
		return value, nil
	}
	f.pathsRead = &sync.Map{}
	value, err := work(f)
	if err != nil {
		return value, err
	}
	made := derivation{key: key, value: value, buffers: maps.Clone(f.Buffers)}
	maps.DeleteFunc(made.buffers, func(path string, _ []byte) bool {
		_, wasRead := f.pathsRead.Load(path)
		return !wasRead
	})
	f.steady.keep(made)
	return value, nil
}

func (s *steady) find(key any, buffers map[string][]byte) any {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, earlier := range s.derived {
		if earlier.isOf(buffers) && reflect.DeepEqual(earlier.key, key) {
			return earlier.value
		}
	}
	return nil
}

func (s *steady) keep(made derivation) {
	// An editor checks the file that is typed in, and then all that are open.
	const most = 4
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.derived = slices.Concat([]derivation{made}, s.derived[:min(len(s.derived), most-1)])
}

func (d derivation) isOf(buffers map[string][]byte) bool {
	for path, data := range d.buffers {
		if !bytes.Equal(data, buffers[path]) {
			return false
		}
	}
	return true
}
