package git

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Revision is a commit of a work tree's repository. It can be sent to a worker, and is safe for concurrent use.
// It opens the repository at its first read, so share one by its pointer.
type Revision struct {
	// Top is the resolved top level of the work tree.
	Top string
	// Commit is the commit's whole hash.
	Commit string

	// Spare are paths that stand as they are on the disk if the commit lacks them, such as a file that a flag names.
	Spare []string

	// mutex guards the rest. The library's storage is not safe even for concurrent reads.
	mutex      sync.Mutex
	repository *repository
	root       plumbing.Hash
	trees      map[plumbing.Hash][]Entry
	untracked  *untracked
	// lacked is the first object that could not be had.
	lacked error
}

// Sparing returns the revision with other spare paths. It hands over its open repository, whose packs are slow to open.
func (r *Revision) Sparing(paths []string) *Revision {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	other := &Revision{Top: r.Top, Commit: r.Commit, Spare: paths, repository: r.repository}
	r.repository, r.trees = nil, nil
	return other
}

// Equal reports whether another revision, which may be nil, has the same files.
func (r *Revision) Equal(other *Revision) bool {
	return other != nil && r.Top == other.Top && r.Commit == other.Commit && slices.Equal(r.Spare, other.Spare)
}

// Lacked returns the error of the first read that failed for want of an object, as in a partial clone.
func (r *Revision) Lacked() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.lacked
}

func (r *Revision) read(hash plumbing.Hash, kind plumbing.ObjectType, limit int64) ([]byte, error) {
	data, err := r.repository.read(hash, kind, limit)
	if r.lacked == nil && err != nil && !errors.Is(err, ErrTooLarge) {
		r.lacked = err
	}
	return data, err
}

// Entry is a file, a symlink, a folder or a submodule of a commit.
type Entry struct {
	Name string
	// Type is fs.ModeDir, fs.ModeSymlink, or 0 for a file.
	Type fs.FileMode
	// Submodule means a folder whose files are in another repository.
	Submodule bool
	Hash      Hash
}

// Hash names an object.
type Hash = plumbing.Hash

// BlobHash returns the hash of a file with that content. The library's own also looks for collisions, at many times the cost.
func BlobHash(data []byte) Hash {
	digest := sha1.New()
	_, _ = fmt.Fprintf(digest, "blob %d\x00", len(data))
	digest.Write(data)
	return Hash(digest.Sum(nil))
}

// Root returns the commit's top folder.
func (r *Revision) Root() (Entry, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.repository == nil {
		repository, err := open(r.Top)
		if err != nil {
			return Entry{}, err
		}
		r.repository = repository
	}
	if r.trees == nil {
		commit, err := r.repository.commit(plumbing.NewHash(r.Commit))
		if err != nil {
			return Entry{}, err
		}
		r.root, r.trees = commit.tree, map[plumbing.Hash][]Entry{}
	}
	return Entry{Type: fs.ModeDir, Hash: r.root}, nil
}

// List returns the entries of one of the revision's folders, in name order. The caller must not change them.
func (r *Revision) List(folder Entry) ([]Entry, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if entries, known := r.trees[folder.Hash]; known || folder.Hash.IsZero() {
		return entries, nil
	}
	data, err := r.read(folder.Hash, plumbing.TreeObject, maxMetadataSize)
	if err != nil {
		return nil, err
	}
	entries, valid := parseTree(data)
	if !valid {
		return nil, fmt.Errorf("the git tree %s is damaged", folder.Hash)
	}
	r.trees[folder.Hash] = entries
	return entries, nil
}

// Read returns the content of one of the revision's files, or the target of a symlink. Past limit bytes it gives ErrTooLarge.
func (r *Revision) Read(file Entry, limit int64) ([]byte, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.read(file.Hash, plumbing.BlobObject, limit)
}

// parseTree reads entries of the form "MODE NAME\0HASH". The library's own parser would link in all of OpenPGP.
func parseTree(data []byte) (entries []Entry, valid bool) {
	for len(data) > 0 {
		var entry Entry
		header, rest, _ := bytes.Cut(data, []byte{0})
		octal, name, _ := strings.Cut(string(header), " ")
		mode, err := filemode.New(octal)
		if err != nil || len(rest) < len(entry.Hash) {
			return nil, false
		}
		data = rest[copy(entry.Hash[:], rest):]
		entry.Name = name
		switch mode {
		case filemode.Dir:
			entry.Type = fs.ModeDir
		case filemode.Submodule:
			entry.Type, entry.Submodule = fs.ModeDir, true
		case filemode.Symlink:
			entry.Type = fs.ModeSymlink
		}
		if canBeCheckedOut(name) {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, true
}

func canBeCheckedOut(name string) bool {
	return !slices.Contains([]string{"", ".", "..", ".git"}, name) && !strings.Contains(name, "/")
}
