package cache

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
)

// Program returns what tells one build of a program from another, or nothing if the file cannot be read.
// Go's linker puts a hash of the whole program near its start, so the rest need not be read.
func Program(path string) []byte {
	const headSize = 64 << 10
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	digest := sha256.New()
	_, _ = fmt.Fprintln(digest, info.Size())
	if _, err := io.CopyN(digest, file, headSize); err != nil {
		return nil
	}
	return digest.Sum(nil)
}
