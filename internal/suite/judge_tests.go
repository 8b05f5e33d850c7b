package suite

import (
	"context"
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/shell"
)

// oldTests runs the old tests on the work. It returns as many of them as the work can be held to, and whether the
// check holds with those.
func (q *inquiry) oldTests(ctx context.Context) (asked *inquiry, v version, fine bool) {
	const mostRuns = 3
	var result loop.Check
	v = q.tests
	for range mostRuns {
		if len(q.tests) == 0 {
			return q, v, true
		}
		if result, fine = q.try(ctx, v); fine {
			return q, v, true
		}
		v = v.without(func(name string) bool { return q.isNew(name) && q.isMissed(name, result) })
	}
	switch {
	case q.testFails(result):
	case len(q.reach.lints) > 0 && q.omitted == nil:
		// The form of the tests may be what the agent had to mend.
		unlinted := &inquiry{bench: q.bench, trial: q.trial, differences: q.differences}
		unlinted.omitted = q.reach.lints
		if asked, v, fine = unlinted.oldTests(ctx); !fine {
			return asked, v, false
		}
		return q, nil, true
	case result.Fault != "":
		// A mock may have had to gain a method, or a test to follow its code. Not so if they were broken before.
		if lenient := v.without(q.onlyGains); len(lenient) < len(v) {
			if before, _ := q.try(ctx, q.allOld()); before.Fault == "" {
				v = lenient
			}
		}
	case q.reach.coverage || showsCoverage(result.Output):
		return q, nil, true
	case q.asksForNewTests():
		v = v.without(q.onlyGains)
	}
	return q, v, q.holds(ctx, v)
}

// isMissed reports a new file that the old tests may have been waiting for: data, which cannot act, or what
// their failure names.
func (q *inquiry) isMissed(name string, result loop.Check) bool {
	if isData(name) {
		return true
	}
	words, folder := splitAt(result.Output, " \t\r\n'\"`:;,()./\\"), path.Dir(name)
	stem, _, _ := strings.Cut(path.Base(name), ".")
	return (result.Fault != "" || !q.testFails(result)) &&
		(slices.Contains(words, stem) || slices.Contains(words, path.Base(folder)) && !q.hadFolder(folder))
}

// asksForNewTests reports a check that the old tests could not have satisfied: a score, an item's own, or one that
// has a word which only the new tests have, as `pytest -k refund` may.
func (q *inquiry) asksForNewTests() bool {
	var olds, news strings.Builder
	for name := range q.tests {
		olds.WriteString(q.oldText(name))
		news.WriteString(name + "\n" + q.nowText(name))
	}
	for _, words := range shell.Invocations(q.check.Command) {
		for _, word := range splitAt(strings.Join(words[1:], " "), " /:.*^$|=") {
			if len(word) > 2 && strings.Contains(news.String(), word) && !strings.Contains(olds.String(), word) &&
				!q.anyOld(func(name string) bool { return strings.Contains(name, word) }) {
				return true
			}
		}
	}
	return q.check.PerItem || q.check.Role == loop.RoleScore
}
