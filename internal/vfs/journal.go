package vfs

import (
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// journal holds every question that was put to the disk, with its first answer. It is safe for concurrent use.
type journal struct {
	mutex   sync.RWMutex
	answers map[diskCall]*answer
	// checks are those of the answers that could change alone.
	checks []func() bool
	// isBroken means that some question has had two answers.
	isBroken atomic.Bool
}

// diskCall is a method of a store, by name, with its path.
type diskCall struct{ method, path string }

type answer struct {
	value any
	err   error
}

func (j *journal) find(call diskCall) *answer {
	j.mutex.RLock()
	defer j.mutex.RUnlock()
	return j.answers[call]
}

// add writes down an answer unless there is one, and returns the first. stillHolds may be nil.
func (j *journal) add(call diskCall, latest *answer, stillHolds func() bool) *answer {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if first := j.answers[call]; first != nil {
		return first
	}
	if j.answers == nil {
		j.answers = map[diskCall]*answer{}
	}
	if j.answers[call] = latest; stillHolds != nil {
		j.checks = append(j.checks, stillHolds)
	}
	return latest
}

// holds asks every question again, on all cores, and reports whether none has ever had another answer.
func (j *journal) holds() bool {
	// The renders that are started ahead get their turn after so many.
	const checksAtOnce = 64
	fails := func(stillHolds func() bool) bool { return !stillHolds() }
	j.mutex.RLock()
	checks := j.checks
	j.mutex.RUnlock()
	var asking sync.WaitGroup
	for share := range slices.Chunk(checks, len(checks)/runtime.GOMAXPROCS(0)+1) {
		asking.Go(func() {
			for some := range slices.Chunk(share, checksAtOnce) {
				if j.isBroken.Load() || slices.ContainsFunc(some, fails) {
					j.isBroken.Store(true)
					return
				}
				runtime.Gosched()
			}
		})
	}
	asking.Wait()
	return !j.isBroken.Load()
}

// askOnce returns the first answer to a question.
func askOnce[Value any](j *journal, call diskCall, ask func(string) (Value, error), same func(a, b Value) bool) (Value, error) {
	first := j.find(call)
	if first == nil {
		value, err := ask(call.path)
		stillHolds := func() bool {
			latest, latestErr := ask(call.path)
			if err != nil || latestErr != nil {
				return err != nil && latestErr != nil && failure(err) == failure(latestErr)
			}
			return same(value, latest)
		}
		if errors.Is(err, fs.ErrNotExist) && j.listsAsAbsent(call.path) {
			stillHolds = nil
		}
		first = j.add(call, &answer{value, err}, stillHolds)
	}
	value, _ := first.value.(Value) // there is none beside an error
	return value, first.err
}

// listsAsAbsent reports whether a path cannot come to exist without a change to a listing that the journal holds.
func (j *journal) listsAsAbsent(path string) bool {
	listed := j.find(diskCall{"readDir", filepath.Dir(path)})
	if listed == nil || listed.err != nil || path != filepath.Clean(path) {
		return false
	}
	_, found := slices.BinarySearchFunc(listed.value.([]fs.DirEntry), fs.FileInfoToDirEntry(entry{name: filepath.Base(path)}), byName)
	return !found
}

// journaled is the disk as it has first answered.
type journaled struct {
	disk    disk
	journal *journal
}

func (j journaled) resolve(path string) (string, error) {
	return askOnce(j.journal, diskCall{"resolve", path}, j.disk.resolve, samePath)
}

func (j journaled) stat(path string) (fs.FileInfo, error) {
	return askOnce(j.journal, diskCall{"stat", path}, j.disk.stat, sameType)
}

func (j journaled) exists(path string) bool {
	_, err := j.lstat(path)
	return err == nil
}

func (j journaled) lstat(path string) (fs.FileInfo, error) {
	return askOnce(j.journal, diskCall{"lstat", path}, j.disk.lstat, sameType)
}

func (j journaled) readLink(path string) (string, error) {
	return askOnce(j.journal, diskCall{"readLink", path}, j.disk.readLink, samePath)
}

func (j journaled) readDir(folder string) ([]fs.DirEntry, error) {
	return askOnce(j.journal, diskCall{"readDir", folder}, j.disk.readDir, sameEntries)
}

// readFile writes down only a digest, so that the memory alone decides which files are kept.
func (j journaled) readFile(path string) (*content, error) {
	file, err := j.disk.readFile(path)
	digest := digestOrFailure(file, err)
	stillHolds := func() bool { return digestOrFailure(j.disk.readFile(path)) == digest }
	if first := j.journal.add(diskCall{"readFile", path}, &answer{value: digest}, stillHolds); first.value != digest {
		j.journal.isBroken.Store(true)
	}
	return file, err
}

func digestOrFailure(file *content, err error) string {
	if err != nil {
		return failure(err)
	}
	return file.digest()
}

func samePath(a, b string) bool { return a == b }

func sameType(a, b fs.FileInfo) bool { return a.Mode().Type() == b.Mode().Type() }

func sameEntries(a, b []fs.DirEntry) bool {
	return slices.EqualFunc(a, b, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() && a.Type() == b.Type() })
}
