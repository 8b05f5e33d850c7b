package check

import (
	"bytes"
	"cmp"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
)

// maxDigits bounds a score's exponent, a little beyond what a float64 can print.
const maxDigits = 400

// reading is a number as decimal text, or the reason why what stood in its place is no score.
type reading struct {
	number, problem string
	// line is where it stood. alone means that it was all of that line, and that no other followed.
	line  string
	alone bool
	// timing means that it has a unit of time.
	timing bool
}

// readScore adds a score command's number to its result, or the cause of its having none.
func readScore(c loop.Check, stdout, stderr reading) loop.Check {
	const timedOut, signalled, mostSignals = 124, 128, 64
	last := cmp.Or(stdout, stderr, reading{problem: "printed no number"})
	switch {
	case c.Exit == timedOut, c.Exit > signalled && c.Exit <= signalled+mostSignals:
		c.Cause = fmt.Sprintf("the score command was killed (exit %d)", c.Exit)
	case c.Exit == 0 && last.timing && (strings.HasPrefix(last.line, "FAIL") || strings.Contains(last.line, " failed")):
		// A pipe has hidden the exit status.
		c.Cause = "the score command printed the time of a run that failed: " + last.line
	case c.Exit == 0, stdout.alone:
		// A count of 0 from grep comes with a failure, and is a score.
		c.Number, c.Line, c.Cause = last.number, last.line, last.problem
	default:
		c.Cause = fmt.Sprintf("the score command failed (exit %d)", c.Exit)
		if !stdout.timing {
			// It may be a linter's count, which the rules can tell from the earlier runs.
			c.Number, c.Line = stdout.number, stdout.line
		}
	}
	return c
}

// numberWatcher remembers the last number in a stream.
type numberWatcher struct {
	pending []byte
	latest  reading
}

func (w *numberWatcher) Write(p []byte) (int, error) {
	w.pending = append(w.pending, p...)
	if len(w.pending) > 2*maxLine {
		// The end is held back, because a number may go on in the next write.
		end := len(w.pending) - maxDigits
		if space := bytes.LastIndexAny(w.pending[end-maxLine:end], " \t\r\n"); space >= 0 {
			end += space - maxLine
		}
		w.read(end)
	}
	return len(p), nil
}

func (w *numberWatcher) read(end int) {
	w.latest.alone = w.latest.alone && len(bytes.TrimSpace(w.pending[:end])) == 0
	w.latest = cmp.Or(lastNumber(string(w.pending[:end])), w.latest)
	w.pending = append(w.pending[:0], w.pending[end:]...)
}

func (w *numberWatcher) last() reading {
	w.read(len(w.pending))
	return w.latest
}

func lastNumber(output string) reading {
	output = text.Printable(strings.ReplaceAll(strings.ReplaceAll(output, "\r", "\n"), "−", "-"))
	for start, end := len(output), len(output); ; {
		r, size := utf8.DecodeLastRuneInString(output[:start])
		if start == 0 || !inWord(r) {
			if found := readWord(output[start:end]); found != (reading{}) {
				return found.between(output[:start], output[start:end], output[end:])
			}
			end = start - size
		}
		if start == 0 {
			return reading{}
		}
		start -= size
	}
}

// between adds what the text around a number says of it.
func (r reading) between(before, word, after string) reading {
	const longestLine = 200
	before = before[strings.LastIndexByte(before, '\n')+1:]
	rest, _, _ := strings.Cut(after, "\n")
	r.line = text.OneLine(strings.ToValidUTF8(before[max(len(before)-longestLine/2, 0):], "")+word+rest, longestLine)
	r.alone = strings.TrimSpace(before+strings.TrimPrefix(after, "%")) == "" && !r.timing && r.problem == ""
	if next := strings.Fields(rest); len(next) > 0 && isTimeUnit(strings.Trim(strings.ToLower(next[0]), ".,)")) {
		r.timing = true
	}
	return r
}

func isTimeUnit(word string) bool {
	switch word {
	case "ns", "us", "µs", "μs", "ms", "milliseconds", "s", "sec", "secs", "second", "seconds",
		"min", "mins", "minute", "minutes":
		return true
	}
	return false
}

// inWord leaves out the scripts that put no space between a word and a number.
func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return isWordByte(byte(r)) || oneOf(byte(r), ".,+-")
	}
	return r == 'µ' || unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic)
}

// readWord reads a run of letters, digits and the punctuation of numbers.
func readWord(word string) reading {
	if len(word) < len("nan") && !strings.ContainsAny(word, "0123456789") {
		return reading{}
	}
	if leader := strings.LastIndex(strings.TrimRight(word, "."), ".."); leader >= 0 {
		word = word[leader+2:]
	}
	parts := strings.Split(strings.TrimLeft(strings.TrimRight(word, ".,+-"), ","), ",")
	switch {
	case hasThousands(parts):
		return readNumber(strings.Join(parts, ""))
	case len(parts) == 2 && allDigits(strings.TrimLeft(parts[0], "+-")) && allDigits(parts[1]):
		word = text.OneLine(word, 40)
		return reading{problem: "printed " + word + ", which may be one number or two: use a decimal point"}
	}
	for i := len(parts) - 1; i >= 0; i-- {
		if found := readNumber(parts[i]); found != (reading{}) {
			return found
		}
	}
	return reading{}
}

func hasThousands(parts []string) bool {
	first := strings.TrimLeft(parts[0], "+-")
	if len(parts) == 1 || !allDigits(first) || len(first) > 3 || first[0] == '0' {
		return false
	}
	for i, part := range parts[1:] {
		if span(part, isDigit) != 3 || (len(part) > 3 && i < len(parts)-2) {
			return false
		}
	}
	return true
}

func allDigits(s string) bool { return s != "" && span(s, isDigit) == len(s) }

// readNumber reads a word that is a number, perhaps with a unit after it.
func readNumber(word string) reading {
	rest, negative := strings.CutPrefix(strings.TrimPrefix(word, "+"), "-")
	if strings.EqualFold(rest, "nan") || strings.EqualFold(rest, "inf") || strings.EqualFold(rest, "infinity") {
		return reading{problem: "printed " + word + " in place of a number"}
	}
	length := span(rest, isDecimalByte)
	whole, fraction, _ := strings.Cut(rest[:length], ".")
	if !allDigits(whole + fraction) {
		return reading{}
	}
	exponent, rest := cutExponent(strings.ToLower(rest[length:]))
	if rest != "" && !isTimeUnit(rest) && !shell.Among(rest, "b k kb mb gb kib mib gib x px pts fps") {
		return reading{}
	}
	if exponent > maxDigits || exponent < -maxDigits || length > maxDigits {
		return reading{problem: "printed a number with too many digits"}
	}
	value, _ := new(big.Rat).SetString(whole + fraction + "e" + strconv.Itoa(exponent-len(fraction)))
	if negative {
		value.Neg(value)
	}
	return reading{number: value.FloatString(max(0, len(fraction)-exponent)), timing: isTimeUnit(rest)}
}

func cutExponent(s string) (exponent int, rest string) {
	if !strings.HasPrefix(s, "e") {
		return 0, s
	}
	start := 1 + min(1, span(s[1:], func(c byte) bool { return oneOf(c, "+-") }))
	end := start + span(s[start:], isDigit)
	if end == start {
		return 0, s
	}
	// Out of range, Atoi returns the nearest int, which the caller refuses.
	exponent, _ = strconv.Atoi(s[1:end])
	return exponent, s[end:]
}
