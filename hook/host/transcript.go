package host

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"os"

	"ralph-loop/internal/disk"
)

const (
	// chunkSize is the first read. It is small because touching fresh memory costs more than reading.
	chunkSize = 16 << 10
	// longestLine is the most of one line that is ever held in memory.
	longestLine = 1 << 20
)

// transcript reads a file of JSON lines, as it was when opened, while its host goes on appending.
// A read that fails ends a walk as the end of the file does.
type transcript struct {
	file *os.File
	size int64
}

// line is one record. End is the offset of the next.
type line struct {
	Start, End int64
	// Text is valid until the next line is read. A line over longestLine has the middle of its long
	// strings left out, and is empty if that is not enough.
	Text []byte
}

func openTranscript(path string) (*transcript, error) {
	// Opening a pipe would wait for ever, so look first.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := disk.Open(path)
	if err != nil {
		return nil, err
	}
	return &transcript{file: file, size: info.Size()}, nil
}

func (t *transcript) close() { _ = t.file.Close() }

// read returns the bytes from start to end, in buffer if they fit, or nil.
func (t *transcript) read(buffer []byte, start, end int64) []byte {
	if int64(cap(buffer)) < end-start {
		buffer = make([]byte, end-start)
	}
	buffer = buffer[:end-start]
	if _, err := t.file.ReadAt(buffer, start); err != nil {
		return nil
	}
	return buffer
}

// forward yields the lines from an offset on, oldest first. From the middle of a line, the first is a
// fragment. A last line that is still being written is left out.
func (t *transcript) forward(from int64) iter.Seq[line] {
	return func(yield func(line) bool) {
		var chunk, spill []byte
		start := max(from, 0)
		for at := start; at < t.size; {
			if chunk = t.read(chunk, at, min(at+chunkSize, t.size)); chunk == nil {
				return
			}
			base := at
			for rest := chunk; ; {
				i := bytes.IndexByte(rest, '\n')
				if i < 0 {
					break
				}
				end := at + int64(i)
				text := rest[:i]
				if start < base {
					spill = t.text(spill, start, end)
					text = spill
				}
				if end > start && !yield(line{start, end + 1, text}) {
					return
				}
				start, at, rest = end+1, end+1, rest[i+1:]
			}
			// Read an unfinished line again with the next chunk, unless it filled this one.
			if at == base || base+int64(len(chunk)) == t.size {
				at = base + int64(len(chunk))
			}
		}
		if start < t.size {
			if text := t.text(spill, start, t.size); json.Valid(text) {
				yield(line{start, t.size, text})
			}
		}
	}
}

// backward yields the lines that start at or after floor, newest first. A last line that is still
// being written is left out.
func (t *transcript) backward(floor int64) iter.Seq[line] {
	return func(yield func(line) bool) {
		var chunk, spill []byte
		end := t.size // of the next line's text
		emit := func(start, base int64) bool {
			if start == end {
				return true
			}
			var text []byte
			if end <= base+int64(len(chunk)) {
				text = chunk[start-base : end-base]
			} else {
				spill = t.text(spill, start, end)
				text = spill
			}
			if end == t.size && !json.Valid(text) {
				return true
			}
			return yield(line{start, min(end+1, t.size), text})
		}
		lowest := max(floor-1, 0)
		for at, step := t.size, int64(chunkSize/4); at > lowest; step = chunkSize {
			base := max(at-step, lowest)
			if chunk = t.read(chunk, base, at); chunk == nil {
				return
			}
			// IndexByte is many times faster than LastIndexByte over a chunk with no line break.
			for rest := chunk; bytes.IndexByte(rest, '\n') >= 0; {
				rest = rest[:bytes.LastIndexByte(rest, '\n')]
				lineBreak := base + int64(len(rest))
				if !emit(lineBreak+1, base) {
					return
				}
				end = lineBreak
			}
			if at = base; at == 0 && floor <= 0 {
				emit(0, 0)
			}
		}
	}
}

// text returns a line that does not lie within one chunk.
func (t *transcript) text(buffer []byte, start, end int64) []byte {
	if end-start <= longestLine {
		return t.read(buffer, start, end)
	}
	short := abridger{out: buffer[:0]}
	var chunk []byte
	for at := start; at < end; at += int64(len(chunk)) {
		chunk = t.read(chunk, at, min(at+4*chunkSize, end))
		if chunk == nil || !short.write(chunk) {
			return short.out[:0]
		}
	}
	return short.out
}
