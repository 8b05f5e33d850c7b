package check

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// Every line worth showing is given a rank, and the excerpt takes the lowest ranks that fit. A line's rank is
// about its depth in its failure plus the number of failures before it, so that failures share the room.
const (
	rankContext    = 4
	rankHint       = 10
	rankRepeat     = 100
	rankDependency = 200
	rankPass       = 400
)

// These bound memory, and the work that a flood of failures can cause.
const (
	maxRanked       = 400
	maxFailureLines = 300
	maxFailures     = 1000
	maxLastLines    = 100
	maxHeldBytes    = 4 << 20
)

type line struct {
	number int
	// blanks counts the empty lines just before it.
	blanks int
	text   string
	kind   kind
	rank   int
	// guess is set when only a weak sign speaks for the line.
	guess bool
}

type count struct{ full, bare int }

func (c count) all() int { return c.full + c.bare }

// failures selects the lines of a stream that say most about what failed.
type failures struct {
	root   string
	ranked []line
	// open is the failure being read, its first line first, and context what came before it.
	open, context []line
	// seen holds each failure's first line and place, because some runners print every failure twice.
	seen map[string]bool
	// counts has the number of failures by their first line's kind: with a body, and without.
	// Neither a list of names nor a program's logging can then push the details out.
	counts [kinds]count
	sure   bool

	next, blanks int
	file         line
	last, totals []line

	// go test -v prints a test's output before its verdict, so that is held by the test's name until then.
	running   line
	held      map[string][]line
	heldBytes int
}

func newFailures(root string) failures {
	return failures{root: root, seen: map[string]bool{}, held: map[string][]line{}}
}

// wants reports whether a chunk of output is worth reading line by line.
func (f *failures) wants(chunk []byte) bool {
	inChunk := func(sign string) bool { return bytes.Contains(chunk, []byte(sign)) }
	return !f.full() && f.counts[message].all() < maxFailures && slices.ContainsFunc(skimSigns, inChunk)
}

// full reports that there are so many failing tests that only the end of the output is still of use.
func (f *failures) full() bool { return f.counts[title].all() >= maxFailures }

func (f *failures) add(number int, text string) {
	if number != f.next {
		// Lines were skipped, so what was being read does not go on here.
		f.closeFailure()
		f.last, f.running, f.blanks = nil, line{}, 0
	}
	f.next = number + 1
	if strings.TrimSpace(text) == "" {
		f.blanks++
		return
	}
	l := line{number: number, blanks: f.blanks, text: shorten(text)}
	l.kind, f.blanks = classify(l.text, f.root), 0
	if f.hold(l) || l.kind == progress {
		return
	}
	if l.kind == pass {
		f.closeFailure()
		return
	}
	if isTotal(l.text) {
		f.totals = append(lastOf(f.totals, 2), l)
	}
	switch {
	case l.kind == title, l.kind == message && !f.within(title):
		f.openFailure(l)
	case l.kind == warning && !f.within(title):
		f.closeFailure()
	case len(f.open) > 0 && !f.within(hint):
		f.open = appendLine(f.open, l)
	case f.counts[hint].all() < maxFailures && containsAny(strings.ToLower(l.text), weakSigns...):
		l.kind = hint
		f.openFailure(l)
	case len(f.open) > 0:
		f.open = appendLine(f.open, l)
	}
	if !strings.ContainsAny(l.text, " \t") {
		f.file = l
	}
	f.last = append(lastOf(f.last, maxLastLines), l)
}

func (f *failures) within(k kind) bool { return len(f.open) > 0 && f.open[0].kind == k }

// hold reports whether l belongs to a Go test that has no verdict yet, or is the verdict that releases it.
func (f *failures) hold(l line) bool {
	switch text := strings.TrimSpace(l.text); {
	case startsAny(text, "=== RUN ", "=== CONT ", "=== NAME ", "=== PAUSE "):
		f.closeFailure()
		f.running = l
		return true
	case startsAny(text, "--- PASS: ", "--- SKIP: ", "--- FAIL: "):
		name := goTestName(text)
		output := f.held[name]
		delete(f.held, name)
		f.running = line{}
		if l.kind != title || len(output) == 0 {
			return false
		}
		f.openFailure(l)
		f.open = append(f.open, output...)
		return true
	case f.running.text == "":
		return false
	case startsAny(l.text, "panic: ", "fatal error: ", "FAIL\t", "ok  \t"):
		f.interrupt()
		return false
	}
	f.heldBytes += len(l.text) + len(f.running.text)
	if len(f.held) == 0 || f.heldBytes > maxHeldBytes {
		clear(f.held)
		f.heldBytes = 0
	}
	name := goTestName(f.running.text)
	f.held[name] = appendLine(f.held[name], l)
	return true
}

// interrupt makes a failure of the Go test that crashed or hung.
func (f *failures) interrupt() {
	if f.running.text != "" {
		f.running.kind = title
		f.openFailure(f.running)
		f.open = append(f.open, f.held[goTestName(f.running.text)]...)
		f.last = append(f.last, f.open...)
		f.running = line{}
	}
}

// goTestName returns the name in "=== RUN   name" or "--- FAIL: name (0.00s)".
func goTestName(text string) string {
	name, _, _ := strings.Cut(strings.TrimSpace(text[len("=== RUN "):]), " (")
	return strings.TrimPrefix(name, ": ")
}

// appendLine adds to a failure. A long one keeps its ends, and some messages and places from between them.
func appendLine(lines []line, l line) []line {
	if len(lines) >= maxFailureLines {
		const start, end = maxFailureLines / 3, maxFailureLines - 50
		kept := slices.DeleteFunc(lines[start:end], func(l line) bool { return l.kind != message && l.kind != place })
		lines = slices.Delete(lines, start+min(len(kept), 20), end)
	}
	return append(lines, l)
}

func (f *failures) openFailure(first line) {
	f.closeFailure()
	f.open = append(f.open, first)
	f.sure = f.sure || first.kind != hint
	for _, l := range lastOf(f.last, 2) {
		if l.number >= first.number-first.blanks-2 && l.kind != warning && l.kind != dependency {
			l.rank = rankContext
			f.context = append(f.context, l)
		}
	}
	// Linters name a file once, above its problems.
	if strings.Contains(first.text, lintError) && f.file.text != "" {
		f.context = append(f.context, f.file)
	}
}

func (f *failures) closeFailure() {
	if len(f.open) == 0 {
		return
	}
	first, body := f.open[0], f.open[1:]
	key := strings.TrimSpace(first.text)
	if i := slices.IndexFunc(body, func(l line) bool { return l.kind == place }); i >= 0 {
		key += strings.TrimSpace(body[i].text)
	}
	count := &f.counts[first.kind]
	base, lead := count.full, count.full/2
	switch {
	case f.seen[key]:
		base += rankRepeat
		count.bare++
	case len(body) == 0:
		base, lead = 2+count.bare/2, 0
		count.bare++
	default:
		count.full++
	}
	if len(f.seen) < maxFailures {
		f.seen[key] = true
	}
	if first.kind == hint {
		base += rankHint
	}
	rankBody(body)
	f.open = append(f.open, f.context...)
	for _, l := range f.open {
		l.guess = first.kind == hint
		if l.rank <= 1 {
			l.rank -= lead // a later failure's name, message and place beat an earlier one's details
		}
		f.offer(l, base+l.rank)
	}
	f.open, f.context = f.open[:0], f.context[:0]
}

// rankBody ranks the lines of a failure by their depth. The message and the place in the project
// may come after a long diff or stack, so the depth starts again at each.
func rankBody(body []line) {
	lastPlace := -1
	for i, l := range body {
		if l.kind == place {
			lastPlace = i
		}
		if l.kind == dependency {
			markFrame(body, i)
		}
	}
	var depth int
	var counts [kinds]int
	for i := range body {
		l := &body[i]
		switch {
		case l.kind == dependency:
			l.rank = rankDependency + i
			continue
		case i == lastPlace:
			depth = 0
		case l.kind == place, l.kind == culprit, l.kind == message && (i == 0 || body[i-1].kind != message):
			depth = min(depth, 4*counts[l.kind])
			counts[l.kind]++
		}
		depth++
		l.rank = depth
		if l.kind == plain {
			depth += len(l.text) / 100
			l.rank = depth + 1
		}
		if l.kind == place && followsFunction(body, i) {
			body[i-1].rank = l.rank + 1
		}
	}
}

func (f *failures) offer(l line, rank int) {
	if len(f.ranked) == 2*maxRanked {
		f.sort()
		f.ranked = f.ranked[:maxRanked]
	}
	l.rank = rank
	f.ranked = append(f.ranked, l)
}

func (f *failures) sort() {
	rank := func(l line) int {
		if l.guess && f.sure {
			return l.rank + rankRepeat
		}
		return l.rank
	}
	slices.SortFunc(f.ranked, func(a, b line) int { return cmp.Or(rank(a)-rank(b), a.number-b.number) })
}

// excerpt prints the best lines in their order. tail is the end of the output, from line number on.
func (f *failures) excerpt(number int, tail []string) string {
	f.interrupt()
	f.closeFailure()
	for _, l := range f.totals {
		f.offer(l, 0)
	}
	for i, l := range f.last {
		rank := 2 * (len(f.last) - 1 - i)
		if l.kind != dependency && (rank < rankHint || !f.sure) {
			f.offer(l, rank)
		}
	}
	if !f.sure {
		// With no failure in sight, even a pass tells how far the command got.
		for i, text := range lastOf(tail, maxLastLines) {
			back := min(len(tail), maxLastLines) - 1 - i
			f.offer(line{number: number + len(tail) - 1 - back, text: shorten(text)}, min(back, 1)*rankPass+back)
		}
	}
	f.sort()
	var chosen []line
	for _, l := range f.ranked {
		at, found := slices.BinarySearchFunc(chosen, l, func(a, b line) int { return a.number - b.number })
		if found {
			continue
		}
		chosen = slices.Insert(chosen, at, l)
		if len(join(chosen)) > maxExcerpt {
			chosen = slices.Delete(chosen, at, at+1)
			break
		}
	}
	return strings.Trim(join(chosen), "\n")
}

// join prints lines, and marks where some were left out.
func join(lines []line) string {
	var text strings.Builder
	next := 0
	for _, l := range lines {
		if l.number-l.blanks > next {
			text.WriteString(gap)
		} else if l.number > next {
			text.WriteString("\n")
		}
		text.WriteString(l.text)
		text.WriteString("\n")
		next = l.number + 1
	}
	return text.String()
}

func lastOf[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }
