package check

import (
	"bytes"
	"io"
	"strings"
	"sync"

	"ralph-loop/internal/text"
)

const (
	maxExcerpt = 4000
	// maxLine is how much of one line is read, and tailBytes how much of the end is kept.
	maxLine   = 64 << 10
	tailBytes = 64 << 10
	// Past this many lines or bytes, output is only skimmed for failures, so that a flood costs little.
	skimAfterLines = 200_000
	skimAfterBytes = 16 << 20
	// summaryLines is how many last lines count towards the fingerprint of output that was skimmed or cut.
	summaryLines = 20
	gap          = "[...]\n"
)

// digest reduces any amount of output to an excerpt and a fingerprint, in constant memory.
type digest struct {
	mutex sync.Mutex
	log   io.Writer
	noise noise

	tail    []byte
	partial []byte
	// lines counts the lines that have ended.
	lines     int
	bytesRead int
	// sum adds up the lines' hashes, because parallel tests print in any order.
	sum      uint64
	lossy    bool
	failures failures
	tests    failedTests
}

func newDigest(root string, log io.Writer) *digest {
	noise := newNoise(root)
	return &digest{log: log, noise: noise, failures: newFailures(noise.root), tests: newFailedTests(noise.root)}
}

func (d *digest) Write(p []byte) (int, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if len(d.tail) > 3*tailBytes {
		d.tail = append(d.tail[:0], d.tail[len(d.tail)-tailBytes:]...)
	}
	d.tail = append(d.tail, p...)

	rest := p
	if d.skimming() && !d.failures.wants(p) {
		d.lossy, d.tests.more = true, true
		if end := bytes.LastIndexByte(p, '\n'); end >= 0 {
			d.lines += bytes.Count(p, []byte{'\n'})
			d.partial, rest = d.partial[:0], p[end+1:]
		}
	}
	for len(rest) > 0 {
		line, after, ended := bytes.Cut(rest, []byte{'\n'})
		room := maxLine - len(d.partial)
		d.lossy = d.lossy || len(line) > room
		d.partial, rest = append(d.partial, line[:min(len(line), room)]...), after
		if ended {
			d.endLine()
		}
	}
	return d.log.Write(p)
}

func (d *digest) skimming() bool { return d.lines >= skimAfterLines || d.bytesRead >= skimAfterBytes }

func (d *digest) endLine() {
	line := visible(string(d.partial))
	if d.skimming() {
		d.lossy = true
	} else {
		hash, size := d.noise.hash(line)
		d.sum += hash
		d.bytesRead += size
	}
	if !d.failures.full() {
		d.failures.add(d.lines, line)
	}
	d.tests.add(line)
	d.lines++
	d.partial = d.partial[:0]
}

// visible returns what a terminal would show of a line: a carriage return starts it again.
func visible(line string) string {
	for {
		start := strings.LastIndexByte(line, '\r')
		if text := text.Printable(line[start+1:]); text != "" || start < 0 {
			return text
		}
		line = line[:start]
	}
}

// finish returns the failures and the last lines, and the hash of the output without its noise.
func (d *digest) finish() (excerpt string, sum uint64) {
	if len(d.partial) > 0 {
		d.endLine()
	}
	raw := strings.TrimSuffix(string(d.tail[max(0, len(d.tail)-tailBytes):]), "\n")
	tail := strings.Split(raw, "\n")
	for i := range tail {
		tail[i] = visible(tail[i])
	}
	if d.lossy {
		for _, line := range tail[max(0, len(tail)-summaryLines):] {
			hash, _ := d.noise.hash(line)
			d.sum += hash
		}
	}
	if whole := strings.Join(tail, "\n"); len(d.tail) <= tailBytes && len(whole) <= maxExcerpt {
		return strings.Trim(whole, "\n"), d.sum
	}
	if len(d.tail) > tailBytes && len(tail) > 1 {
		tail = tail[1:] // it has lost its start
	}
	number := d.lines - len(tail)
	if d.lossy || d.failures.full() {
		// Some of the end may not have been read.
		for i, line := range tail {
			d.failures.add(number+i, line)
			d.tests.add(line)
		}
	}
	return d.failures.excerpt(number, tail), d.sum
}

// shorten keeps both ends of a long line.
func shorten(line string) string {
	const half = 250
	if len(line) <= 2*half {
		return line
	}
	return strings.ToValidUTF8(line[:half]+"…"+line[len(line)-half:], "")
}
