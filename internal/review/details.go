package review

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Findings go into the state and the next prompt, which one host cuts at 10 KB.
const (
	mostFindings = 10
	mostProblem  = 500
	mostPath     = 200
	mostLine     = 1 << 30
	// mostListed bounds the verdicts in one message, each of which is looked for in the diff.
	mostListed = 100
)

// details reads the rest of a verdict. Only a model that is held to the schema keeps to it, so this is lenient.
func details(result loop.Result, verdict gjson.Result, root, project string, m Material) loop.Review {
	review := loop.Review{Result: result, Evidence: evidence(verdict.Get("evidence"), m.criteria())}
	for _, word := range review.Evidence {
		if result == loop.Passed && !word.Met {
			// It contradicts itself, and one more pass is the cheaper mistake.
			review.Result = loop.Failed
			problem := "Not met: " + word.Criterion + ". " + word.Note
			review.Findings = append(review.Findings, loop.Finding{Problem: problem})
		}
	}
	if review.Result == loop.Passed {
		review.ChecksAccepted, review.Resolved = len(m.ChangedChecks) > 0, len(m.Earlier)
		return review
	}
	for _, entry := range verdict.Get("findings").Array() {
		if f := finding(entry, root, project); f != (loop.Finding{}) && len(review.Findings) < mostFindings {
			review.Findings = append(review.Findings, f)
		}
	}
	if len(review.Findings) == 0 {
		// The next review has to be asked about something, or the same bare fail would pass for progress.
		review.Findings = []loop.Finding{{Problem: "The claim does not hold. No detail was given."}}
	}
	resolved := map[int64]bool{}
	for _, entry := range verdict.Get("resolved").Array() {
		if n := entry.Int(); entry.Type != gjson.True && 1 <= n && n <= int64(len(m.Earlier)) {
			resolved[n] = true
		}
	}
	review.Resolved = len(resolved)
	return review
}

func finding(entry gjson.Result, root, project string) loop.Finding {
	file := fromRoot(project, entry.Get("file").Str)
	if disk.RealPath(project) != disk.RealPath(root) {
		// A host that reads a copy starts in the folder above it, and names files from there.
		file = strings.TrimPrefix(file, filepath.Base(project)+"/")
	}
	f := loop.Finding{
		File:    text.OneLine(file, mostPath),
		Problem: text.OneLine(cmp.Or(entry.Str, entry.Get("problem").Str), mostProblem),
	}
	if line := entry.Get("line").Int(); f.File != "" && 0 < line && line < mostLine {
		f.Line = int(line)
	}
	return f
}

// evidence takes the last word on each criterion, which is named by its number or its name.
func evidence(list gjson.Result, criteria []loop.Criterion) (ticks []loop.Tick) {
	entries := list.Array()
	slices.Reverse(entries)
	for i, criterion := range criteria {
		at := slices.IndexFunc(entries, func(entry gjson.Result) bool {
			named := entry.Get("criterion")
			return entry.Get("met").IsBool() &&
				(named.Int() == int64(i+1) || named.Str != "" && strings.EqualFold(named.Str, criterion.Name))
		})
		if at >= 0 {
			note := text.OneLine(entries[at].Get("note").Str, mostProblem)
			ticks = append(ticks, loop.Tick{Criterion: criterion.Name, Met: entries[at].Get("met").Bool(), Note: note})
		}
	}
	return ticks
}
