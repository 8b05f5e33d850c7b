package host

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io"
	"iter"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
)

const (
	// ChunkSize is the first read. It is small because touching fresh memory costs more than reading.
	ChunkSize = 16 << 10
	// MostRead is the most of a transcript that one event reads.
	MostRead = 64 << 20
	// LongestLine is the most of one line that is ever held in memory.
	LongestLine = 1 << 20
)

// Transcript reads a file of JSON lines, as it was when opened, while its host goes on appending.
// A read that fails ends a walk as the end of the file does.
type Transcript struct {
	file *os.File
	Size int64
}

// Line is one record. End is the offset of the next.
type Line struct {
	Start, End int64
	// Text is valid until the next line is read. A line over LongestLine has the middle of its long
	// strings left out, and is empty if that is not enough.
	Text []byte
}

// OpenTranscript opens a regular file.
func OpenTranscript(path string) (*Transcript, error) {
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
	return &Transcript{file: file, Size: info.Size()}, nil
}

// Close ends the reading.
func (t *Transcript) Close() { _ = t.file.Close() }

// Read returns the bytes from start to end, in buffer if they fit, or nil.
func (t *Transcript) Read(buffer []byte, start, end int64) []byte {
	if int64(cap(buffer)) < end-start {
		buffer = make([]byte, end-start)
	}
	buffer = buffer[:end-start]
	if _, err := t.file.ReadAt(buffer, start); err != nil {
		return nil
	}
	return buffer
}

// Forward yields the lines from an offset on, oldest first. From the middle of a line, the first is a
// fragment. A last line that is still being written is left out.
func (t *Transcript) Forward(from int64) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		var spill []byte
		start := min(max(from, 0), t.Size)
		in := bufio.NewReaderSize(io.NewSectionReader(t.file, start, t.Size-start), int(min(t.Size-start, ChunkSize)))
		for end := start; end < t.Size; {
			part, err := in.ReadSlice('\n')
			if len(part) == 0 {
				return
			}
			end += int64(len(part))
			if err != nil && end < t.Size {
				continue // The line goes on in the next chunk.
			}
			text, ended := bytes.CutSuffix(part, []byte("\n"))
			if earlier := end - start - int64(len(part)); earlier > 0 {
				spill = t.text(spill, start, start+earlier+int64(len(text)))
				text = spill
			}
			if whole := ended && end > start+1 || json.Valid(text); whole && !yield(Line{start, end, text}) {
				return
			}
			start = end
		}
	}
}

// Backward yields the lines that start at or after floor, newest first. A last line that is still
// being written is left out.
func (t *Transcript) Backward(floor int64) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		var chunk, spill []byte
		end := t.Size // of the next line's text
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
			if end == t.Size && !json.Valid(text) {
				return true
			}
			return yield(Line{start, min(end+1, t.Size), text})
		}
		lowest := max(floor-1, 0)
		for at, step := t.Size, int64(ChunkSize/4); at > lowest; step = ChunkSize {
			base := max(at-step, lowest)
			chunk = t.Read(chunk, base, at)
			if chunk == nil {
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
			at = base
			if at == 0 && floor <= 0 {
				emit(0, 0)
			}
		}
	}
}

// text returns a line that does not lie within one chunk.
func (t *Transcript) text(buffer []byte, start, end int64) []byte {
	if end-start <= LongestLine {
		return t.Read(buffer, start, end)
	}
	short := abridger{out: buffer[:0]}
	var chunk []byte
	for at := start; at < end; at += int64(len(chunk)) {
		chunk = t.Read(chunk, at, min(at+4*ChunkSize, end))
		if chunk == nil || !short.write(chunk) {
			return short.out[:0]
		}
	}
	return short.out
}

// Began returns when an event's conversation started, going by the first time in its transcript.
// It is zero if that cannot be told.
func Began(event Event) time.Time {
	// Where a host has no transcript, our plugin says.
	if millis := gjson.GetBytes(event.Payload, "session_began").Int(); millis > 0 {
		return time.UnixMilli(millis)
	}
	t, err := OpenTranscript(event.Transcript)
	if err != nil {
		return time.Time{}
	}
	defer t.Close()
	head := t.Read(nil, 0, min(t.Size, 256<<10))
	for _, key := range []string{`"startTime"`, `"timestamp"`} {
		_, rest, _ := bytes.Cut(head, []byte(key))
		text, _, _ := bytes.Cut(bytes.TrimLeft(rest, `: "`), []byte(`"`))
		if began, err := time.Parse(time.RFC3339, string(text)); err == nil {
			return began
		}
	}
	return time.Time{}
}

// Digest is a short hash, by which a cursor or a position knows some bytes again.
func Digest(data []byte) int64 {
	hash := fnv.New32a()
	_, _ = hash.Write(data)
	return int64(hash.Sum32())
}

// Position writes numbers as a Pass.Position.
func Position(numbers ...int64) string {
	text := make([]byte, 0, 48)
	for _, number := range numbers {
		text = append(strconv.AppendInt(text, number, 36), '.')
	}
	return string(text[:len(text)-1])
}

// ReadPosition returns the numbers in a Pass.Position, or none if it is anything else.
func ReadPosition(position string) (numbers []int64) {
	for field := range strings.SplitSeq(position, ".") {
		number, err := strconv.ParseInt(field, 36, 64)
		if err != nil || number < 0 {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// OldestFirst yields the records of the transcript at path, and none if it cannot be read.
func OldestFirst(path string) iter.Seq[gjson.Result] {
	return records(path, func(t *Transcript) iter.Seq[Line] { return t.Forward(0) })
}

// NewestFirst is OldestFirst from the end, as far back as some bytes.
func NewestFirst(path string, most int64) iter.Seq[gjson.Result] {
	return records(path, func(t *Transcript) iter.Seq[Line] { return t.Backward(t.Size - most) })
}

func records(path string, walk func(*Transcript) iter.Seq[Line]) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		if t, err := OpenTranscript(path); err == nil {
			defer t.Close()
			walk(t)(func(record Line) bool { return yield(gjson.ParseBytes(record.Text)) })
		}
	}
}
