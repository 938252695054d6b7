package git

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

const (
	// maxMetadataSize bounds a tree, a commit or a tag.
	maxMetadataSize = 64 << 20
	// An object above largeObjectSize is not loaded until its size has been checked.
	largeObjectSize = 16 << 20
	objectCacheSize = 32 * cache.MiByte
)

// ErrTooLarge means that an object is over the limit for which it was asked.
var ErrTooLarge = errors.New("the git object is too large")

// repository reads refs and objects. It is not safe for concurrent use.
type repository struct {
	refs *filesystem.Storage
	// stores holds the repository's own objects, then those of its alternates.
	stores []*filesystem.ObjectStorage
	// shallow holds the commits whose parents were not fetched.
	shallow []string
	commits map[plumbing.Hash]*commit
}

type commit struct {
	hash, tree plumbing.Hash
	parents    []plumbing.Hash
	// time is when it was committed, in seconds.
	time int64
}

func open(top string) (*repository, error) {
	if top == "" {
		return nil, errors.New("there is no git repository")
	}
	extensions := configuration(top).Section("extensions")
	if format := extensions.Option("objectformat"); format != "" && format != "sha1" {
		return nil, fmt.Errorf("the git repository has the object format %s, which kubetaint cannot read", format)
	}
	if format := extensions.Option("refstorage"); format != "" && format != "files" {
		return nil, fmt.Errorf("the git repository has the ref format %s, which kubetaint cannot read", format)
	}
	common, objects := commonDirectory(top), cache.NewObjectLRU(objectCacheSize)
	r := &repository{
		refs:    filesystem.NewStorage(dotgit.NewRepositoryFilesystem(osfs.New(directory(top)), osfs.New(common)), objects),
		shallow: strings.Fields(string(readFile(filepath.Join(common, "shallow")))),
		commits: map[plumbing.Hash]*commit{},
	}
	options := filesystem.Options{LargeObjectThreshold: largeObjectSize, KeepDescriptors: true} // else it opens a pack for each object
	for _, folder := range withAlternates(nil, filepath.Join(common, "objects")) {
		files := dotgit.New(osfs.New(filepath.Dir(folder)))
		r.stores = append(r.stores, filesystem.NewObjectStorageWithOptions(files, objects, options))
	}
	return r, nil
}

// withAlternates adds a folder of objects, and those from which it borrows.
// The library would miss relative ones, and open the others again for each object.
func withAlternates(folders []string, folder string) []string {
	folder, err := filepath.EvalSymlinks(folder)
	if err != nil || slices.Contains(folders, folder) {
		return folders
	}
	folders = append(folders, folder)
	for line := range strings.Lines(string(readFile(filepath.Join(folder, "info", "alternates")))) {
		if !strings.HasPrefix(line, "#") {
			folders = withAlternates(folders, from(folder, line))
		}
	}
	return folders
}

func (r *repository) object(hash plumbing.Hash) (plumbing.EncodedObject, error) {
	object, err := r.find(hash)
	if err != nil {
		// git may have repacked since the packs were listed.
		for _, store := range r.stores {
			store.Reindex()
		}
		object, err = r.find(hash)
	}
	return object, err
}

func (r *repository) find(hash plumbing.Hash) (plumbing.EncodedObject, error) {
	for _, store := range r.stores {
		if object, err := store.EncodedObject(plumbing.AnyObject, hash); !errors.Is(err, plumbing.ErrObjectNotFound) {
			return object, err
		}
	}
	return nil, fmt.Errorf("the clone lacks %s: %w", hash, plumbing.ErrObjectNotFound)
}

func (r *repository) read(hash plumbing.Hash, kind plumbing.ObjectType, limit int64) ([]byte, error) {
	object, err := r.object(hash)
	switch {
	case err != nil:
		return nil, err
	case object.Type() != kind:
		return nil, fmt.Errorf("%s is a %s, not a %s", hash, object.Type(), kind)
	case object.Size() > limit:
		return nil, ErrTooLarge
	}
	reader, err := object.Reader()
	if err != nil {
		return nil, err
	}
	defer func() { _ = reader.Close() }()
	data := make([]byte, object.Size())
	_, err = io.ReadFull(reader, data)
	return data, err
}

// headers returns the values of each header of a commit or a tag.
func (r *repository) headers(hash plumbing.Hash, kind plumbing.ObjectType) (map[string][]string, error) {
	data, err := r.read(hash, kind, maxMetadataSize)
	head, _, _ := strings.Cut(string(data), "\n\n")
	headers := map[string][]string{}
	for line := range strings.SplitSeq(head, "\n") {
		key, value, _ := strings.Cut(line, " ")
		headers[key] = append(headers[key], value)
	}
	return headers, err
}

// commit reads a commit, or the one that a tag leads to.
func (r *repository) commit(hash plumbing.Hash) (*commit, error) {
	if known := r.commits[hash]; known != nil {
		return known, nil
	}
	if tag, err := r.headers(hash, plumbing.TagObject); err == nil && len(tag["object"]) == 1 {
		return r.commit(plumbing.NewHash(tag["object"][0]))
	}
	headers, err := r.headers(hash, plumbing.CommitObject)
	if err != nil {
		return nil, err
	}
	if len(headers["tree"]) != 1 || len(headers["committer"]) != 1 {
		return nil, fmt.Errorf("the git commit %s is damaged", hash)
	}
	c := &commit{hash: hash, tree: plumbing.NewHash(headers["tree"][0])}
	for _, parent := range headers["parent"] {
		c.parents = append(c.parents, plumbing.NewHash(parent))
	}
	// The line ends with the seconds and the zone. The time only orders a search, so a bad one may count as 0.
	if words := strings.Fields(headers["committer"][0]); len(words) >= 2 {
		c.time, _ = strconv.ParseInt(words[len(words)-2], 10, 64)
	}
	r.commits[hash] = c
	return c, nil
}

// isCutOff reports whether a commit has parents that a shallow clone left out.
func (r *repository) isCutOff(c *commit) bool {
	return len(c.parents) > 0 && slices.Contains(r.shallow, c.hash.String())
}
