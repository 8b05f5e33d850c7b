package work

import (
	"bufio"
	"compress/zlib"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
)

// We write loose objects ourselves. Git would filter a file's bytes, and would not copy an object that the
// repository has, although its next gc may remove that one.

func objectHeader(kind string, size int64) string { return fmt.Sprintf("%s %d\x00", kind, size) }

// newHash returns the repository's hash, which any of its object ids shows.
func newHash(anyID string) hash.Hash {
	if len(anyID) == hex.EncodedLen(sha256.Size) {
		return sha256.New()
	}
	return sha1.New()
}

// blobID is the id that content has as a blob.
func blobID(anyID string, size int64, content io.Reader) (string, error) {
	sum := newHash(anyID)
	_, _ = io.WriteString(sum, objectHeader("blob", size))
	_, err := io.CopyN(sum, content, size)
	return hex.EncodeToString(sum.Sum(nil)), err
}

func (s store) objectPath(id string) string { return s.path("objects", id[:2], id[2:]) }
func (s store) has(id string) bool          { return disk.Exists(s.objectPath(id)) }

// add stores an object, and returns its id. A durable one is on the disk before that.
func (s store) add(anyID, kind string, size int64, content io.Reader, durable bool) (string, error) {
	draft, err := s.draft()
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	sum, buffered := newHash(anyID), bufio.NewWriter(draft)
	packer, _ := zlib.NewWriterLevel(buffered, zlib.BestSpeed)
	both := io.MultiWriter(sum, packer)
	_, _ = io.WriteString(both, objectHeader(kind, size))
	_, err = io.CopyN(both, content, size)
	err = errors.Join(err, packer.Close(), buffered.Flush())
	if err == nil && durable {
		err = draft.Sync()
	}
	id := hex.EncodeToString(sum.Sum(nil))
	if err = errors.Join(err, draft.Close(), os.MkdirAll(filepath.Dir(s.objectPath(id)), 0o700)); err != nil {
		return "", err
	}
	// On Windows an object that git wrote is read-only, and stays.
	if err := os.Rename(draft.Name(), s.objectPath(id)); err != nil && !s.has(id) {
		return "", err
	}
	return id, nil
}

func (s store) copyObjects(from git.Command, ids []string, durable bool) error {
	return readObjects(from, ids, func(i int, kind string, size int64, content io.Reader) error {
		_, err := s.add(ids[i], kind, size, content, durable)
		return err
	})
}

// objectReader is given an object, with its position in the list that was asked for.
type objectReader func(i int, kind string, size int64, content io.Reader) error

// readObjects hands each object to read. It passes over those that are gone.
func readObjects(command git.Command, ids []string, read objectReader) error {
	if len(ids) == 0 {
		return nil
	}
	pipe, writer := io.Pipe()
	defer func() { _ = pipe.Close() }()
	go func() {
		writer.CloseWithError(command.WithInput(strings.Join(ids, "\n")+"\n").Stream(writer, "cat-file", "--batch"))
	}()
	out := bufio.NewReader(pipe)
	for i := range ids {
		header, err := out.ReadString('\n')
		if err != nil {
			return err
		}
		var id, kind string
		var size int64
		if _, err := fmt.Sscan(header, &id, &kind, &size); err != nil {
			continue
		}
		content := io.LimitReader(out, size)
		if err := read(i, kind, size, content); err != nil {
			return err
		}
		// The rest of it, and the newline that follows.
		if _, err := io.Copy(io.Discard, io.MultiReader(content, io.LimitReader(out, 1))); err != nil {
			return err
		}
	}
	return nil
}
