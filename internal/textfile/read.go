// Package textfile reads text files as people save them, and replaces them without risk of loss.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// MaxSize is the size in bytes of the largest file that Read accepts.
const MaxSize = 64 << 20

// LineError is a fault at a known line of a file. Lines count from 1.
type LineError struct {
	Line  int
	Cause string
}

func (e *LineError) Error() string { return "line " + strconv.Itoa(e.Line) + ": " + e.Cause }

// LineAt returns the number of the line that holds text[offset]. LF, CRLF and CR each end a line.
func LineAt(text string, offset int) int {
	before := text[:offset]
	return 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
}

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
	text, _, err := Decode(raw)
	if err != nil {
		return "", &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return WithLF(string(text)), nil
}

// WithLF turns CRLF and CR line ends into LF.
func WithLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// Exists reports whether anything has this name, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
