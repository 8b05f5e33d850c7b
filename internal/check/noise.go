package check

import (
	"os"
	"path/filepath"
	"strings"
)

// noise recognises what differs between two runs with the same result.
type noise struct {
	root      string
	tempPaths []string
}

func newNoise(root string) noise {
	separator := string(filepath.Separator)
	temp := filepath.Clean(os.TempDir()) + separator
	return noise{
		root:      filepath.Clean(root) + separator,
		tempPaths: []string{temp, "/tmp/", "/var/tmp/", "/var/folders/", "/private/var/folders/"},
	}
}

// hash returns the FNV-1a hash of a line without its noise, and how many bytes went into it.
// A line of noise alone gives 0.
func (n noise) hash(line string) (hash uint64, size int) {
	hash = 14695981039346656037
	previous := ""
	for line != "" {
		length, meaningful := n.token(line, previous)
		token := line[:length]
		line = line[length:]
		if isWordByte(token[0]) {
			previous = token
		}
		if meaningful {
			for i := range length {
				hash = (hash ^ uint64(token[i])) * 1099511628211
			}
			hash *= 1099511628211
			size += length
		}
	}
	if size == 0 {
		return 0, 0
	}
	// Mixed, so that changes in two lines do not cancel out in the sum.
	hash = (hash ^ hash>>32) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29, size
}

// token measures the token that s starts with. previous is the last word before it.
func (n noise) token(s, previous string) (length int, meaningful bool) {
	if len(n.root) > 2 && strings.HasPrefix(s, n.root) {
		return len(n.root), false
	}
	for _, prefix := range n.tempPaths {
		if s[0] == prefix[0] && strings.HasPrefix(s, prefix) {
			return len(prefix) + span(s[len(prefix):], func(c byte) bool { return !oneOf(c, " \t:'\"),") }), false
		}
	}
	if !isWordByte(s[0]) {
		// Rulers and padding stretch to fit a timing, and its brackets come and go with it.
		return 1, !oneOf(s[0], " \t()[]=,")
	}
	if hasShape(s, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx") {
		return 36, false
	}
	if isDigit(s[0]) {
		length = noisyNumber(s, previous)
		if length > 0 {
			return length, false
		}
	}
	length = span(s, isWordByte)
	return length, s[:length] != "cached" && s[:length] != "estimated"
}

// noisyNumber measures the timing, timestamp, address or id that s starts with, if any.
func noisyNumber(s, previous string) int {
	word := span(s, isWordByte)
	switch {
	case hasShape(s, "9999-99-99"), hasShape(s, "9999/99/99"), hasShape(s, "99:99:99"), hasShape(s, "9:99:99"):
		return span(s, func(c byte) bool { return isDigit(c) || oneOf(c, "-/:.,+TZ_") })
	case hasShape(s, "127.0.0.1:9"):
		return len("127.0.0.1:") + span(s[len("127.0.0.1:"):], isDigit)
	case strings.HasPrefix(s, "0x") && word >= 8:
		return word
	case s[0] == '1' && word == span(s, isDigit) && word >= 10 && word%3 == 1: // Unix time, from seconds to nanoseconds
		return span(s, isDecimalByte)
	}
	if length := duration(s); length > 0 {
		return length
	}
	if labelsNoise(previous) && !countsResults(s) {
		return span(s, func(c byte) bool { return isDecimalByte(c) || c == ':' })
	}
	return 0
}

// duration measures a number with a unit of time or speed, such as "0.5s", "1m30s", "12 ms" or "80 runs/s".
func duration(s string) int {
	start := span(s, isDecimalByte)
	if strings.HasPrefix(s[start:], " ") {
		start++
	}
	end := start + span(s[start:], func(c byte) bool { return (isWordByte(c) && !isDigit(c)) || c == '/' })
	unit := strings.ToLower(s[start:end])
	if isTimeUnit(unit) || unit == "m" || unit == "h" {
		if end < len(s) && isDigit(s[end]) {
			if rest := span(s[end:], isDecimalByte); strings.HasPrefix(s[end+rest:], "s") {
				return end + rest + 1
			}
		}
		return end
	}
	if strings.HasSuffix(unit, "/s") || strings.HasSuffix(unit, "/sec") || unit == "ns/op" {
		return end
	}
	return 0
}

func labelsNoise(word string) bool {
	switch strings.ToLower(word) {
	case "time", "duration", "duration_ms", "elapsed", "took", "real", "user", "sys", "timestamp",
		"seed", "pid", "port", "localhost", "goroutine", "node":
		return true
	}
	return false
}

// countsResults guards a count that happens to follow a label, as in "user: 3 failed".
func countsResults(s string) bool {
	next := strings.ToLower(strings.TrimLeft(s[:min(len(s), 24)], "0123456789 "))
	return startsAny(next, "fail", "pass", "error", "test")
}

// hasShape reports whether s starts like shape, where 9 is any digit and x any hexadecimal digit.
func hasShape(s, shape string) bool {
	if len(s) < len(shape) {
		return false
	}
	for i := range len(shape) {
		c, want := s[i], shape[i]
		if c != want && (want != '9' || !isDigit(c)) && (want != 'x' || !oneOf(c, "0123456789abcdefABCDEF")) {
			return false
		}
	}
	return true
}

func span(s string, within func(byte) bool) int {
	i := 0
	for i < len(s) && within(s[i]) {
		i++
	}
	return i
}

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }
func isDigit(c byte) bool           { return c >= '0' && c <= '9' }
func isDecimalByte(c byte) bool     { return isDigit(c) || c == '.' }
func isWordByte(c byte) bool {
	return isDigit(c) || (c|0x20 >= 'a' && c|0x20 <= 'z') || c == '_' || c >= 0x80
}
