package vfs

import (
	"sync"

	"github.com/kubetaint/kubetaint/internal/git"
)

// content is a file's bytes, which nobody may change, and their hashes. It is safe for concurrent use.
type content struct {
	data []byte

	makeDigest, makeBlob sync.Once
	digested             string
	blob                 git.Hash
}

// digest is what a record keeps of the bytes.
func (c *content) digest() string {
	c.makeDigest.Do(func() { c.digested = digest(c.data) })
	return c.digested
}

// isBlobOf reports whether a commit's entry has these bytes.
func (c *content) isBlobOf(file *git.Entry) bool {
	c.makeBlob.Do(func() { c.blob = git.BlobHash(c.data) })
	return c.blob == file.Hash
}
