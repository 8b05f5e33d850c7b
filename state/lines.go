package state

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"ralph-loop/internal/disk"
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
		_, err = file.ReadAt(last, info.Size()-1)
		if last[0] != '\n' {
			line = append([]byte{'\n'}, line...)
		}
	}
	if err == nil {
		_, err = file.Write(append(line, '\n'))
	}
	return errors.Join(err, file.Close())
}

// lastLine offers the whole lines of a file to accept, last first, until it takes one. It reads no more
// than it must, and skips a line over disk.MaxSize without holding it.
func lastLine(file io.ReaderAt, size int64, accept func(line []byte) bool) error {
	const firstRead, largestRead = 4 << 10, 256 << 10
	// end is the line break that closes the next line to offer. What follows the file's last one is torn.
	end := int64(-1)
	for top, step := size, int64(firstRead); top > 0; step = min(8*step, largestRead) {
		base := max(top-step, 0)
		if end >= 0 && end-top <= largestRead {
			top = end
		}
		chunk, err := readRange(file, base, top)
		for err == nil && (base == 0 || bytes.IndexByte(chunk, '\n') >= 0) {
			at := bytes.LastIndexByte(chunk, '\n')
			start, line := base+int64(at)+1, chunk[at+1:]
			whole := end >= 0 && end-start <= disk.MaxSize
			if whole && end > top {
				line, err = readRange(file, start, end)
			}
			if err != nil || whole && accept(line) || at < 0 {
				return err
			}
			end, chunk = start-1, chunk[:at]
		}
		if err != nil {
			return err
		}
		top = base
	}
	return nil
}

func readRange(file io.ReaderAt, start, end int64) ([]byte, error) {
	data := make([]byte, end-start)
	_, err := file.ReadAt(data, start)
	return data, err
}
