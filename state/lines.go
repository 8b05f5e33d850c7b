package state

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
)

// appendLine adds one line to a file that was opened for reading and appending. After a line that a
// kill cut short it starts a new one, so readers need only skip the torn line.
func appendLine(file *os.File, line []byte) error {
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "append", Path: file.Name(), Err: errors.New("not a regular file")}
	}
	if err == nil && info.Size() > 0 {
		last := []byte{0}
		if _, err = file.ReadAt(last, info.Size()-1); last[0] != '\n' {
			line = append([]byte{'\n'}, line...)
		}
	}
	if err == nil {
		_, err = file.Write(append(line, '\n'))
	}
	return errors.Join(err, file.Close())
}

// lastLine finds the last whole line of a file that accept takes, reading no more than it must.
func lastLine(file io.ReaderAt, size int64, accept func(line []byte) bool) error {
	for window := int64(4096); size > 0; {
		start := max(size-window, 0)
		tail := make([]byte, size-start)
		if _, err := file.ReadAt(tail, start); err != nil {
			return err
		}
		lineStart := bytes.LastIndexByte(tail[:len(tail)-1], '\n') + 1
		if lineStart == 0 && start > 0 {
			window *= 8
			continue
		}
		if line, whole := bytes.CutSuffix(tail[lineStart:], []byte("\n")); whole && accept(line) {
			break
		}
		size = start + int64(lineStart)
	}
	return nil
}
