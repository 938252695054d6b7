package render

import (
	"slices"
	"sync"

	"github.com/kubetaint/kubetaint/internal/cache"
)

// key is the digest of a job.
type key = cache.Key

// memory keeps outcomes for the later loads of one process, such as that of a base revision. It is safe for concurrent use.
type memory struct {
	mutex sync.Mutex
	// When recent is full it takes the place of older, so what is still in use stays.
	recent, older map[key][]outcome
	size          int
}

// find returns the outcomes of a job, which differ in the files that they were made from.
func (m *memory) find(job key) []outcome {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return slices.Concat(m.recent[job], m.older[job])
}

func (m *memory) keep(job key, kept outcome) {
	const (
		mostBytes     = 128 << 20
		mostForOneJob = 2
		answerBytes   = 150
	)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if slices.ContainsFunc(m.recent[job], func(other outcome) bool { return &other.Result[0] == &kept.Result[0] }) {
		return
	}
	if m.size += len(kept.Result) + answerBytes*len(kept.Answers); m.recent == nil || m.size > mostBytes {
		m.recent, m.older, m.size = map[key][]outcome{}, m.recent, 0
	}
	earlier := m.recent[job]
	m.recent[job] = append([]outcome{kept}, earlier[:min(len(earlier), mostForOneJob-1)]...)
}
