// Package disk reads files as people save them, and replaces them without risk of loss.
package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"ralph-loop/internal/text"
)

// MaxSize is the size in bytes of the largest file that Read accepts.
const MaxSize = 64 << 20

// Read returns the bytes of a regular file of at most MaxSize. Its errors are *fs.PathError.
func Read(path string) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, refuse(path, "it is a folder, not a file")
	case !info.Mode().IsRegular():
		return nil, refuse(path, "it is not a regular file")
	}
	if info.Size() <= MaxSize {
		content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
		// The file may grow while it is read.
		if _, err := content.ReadFrom(io.LimitReader(file, MaxSize+1)); err != nil {
			return nil, err
		}
		if content.Len() <= MaxSize {
			return content.Bytes(), nil
		}
	}
	return nil, refuse(path, fmt.Sprintf("it is larger than the limit of %d MB", MaxSize>>20))
}

func refuse(path, cause string) error {
	return &fs.PathError{Op: "read", Path: path, Err: errors.New(cause)}
}

// ReadText returns a file's text as UTF-8, with LF line ends. Its errors are *fs.PathError.
func ReadText(path string) (string, error) {
	raw, err := Read(path)
	if err != nil {
		return "", err
	}
	decoded, _, err := text.Decode(raw)
	if err != nil {
		return "", &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return text.WithLF(string(decoded)), nil
}

// Exists reports whether anything has this name, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Same reports whether two paths lead to one file or folder.
func Same(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// RealPath follows symlinks, and leaves a path that leads nowhere as it is.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Resolve looks for a relative path under root, and leaves an absolute one as it is.
func Resolve(root, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(root, path)
}

// Below returns the way from a folder to a path that is in it, or is it. Any other path comes back as it is.
// It compares the spelling alone, and follows no link.
func Below(folder, path string) (name string, inside bool) {
	if relative, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(relative) {
		return relative, true
	}
	return path, false
}

// Within is Below for a caller that needs no name.
func Within(folder, path string) bool {
	_, inside := Below(folder, path)
	return inside
}

// Cause drops the path from an error whose message is about to give it.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
