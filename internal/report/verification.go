package report

import (
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Verification is what `ralph-loop verify` prints. Verdict is empty if a check or the review fails.
type Verification struct {
	Verdict  loop.Verdict `json:"verdict"`
	Verified bool         `json:"verified"`
	ShownBy  []string     `json:"shownBy"`
	Doubts   []string     `json:"doubts"`
	Reviewed bool         `json:"reviewed"`
	// Reason is the verdict in words.
	Reason       string       `json:"reason"`
	Base         string       `json:"base"`
	Files        int          `json:"files"`
	Checks       []loop.Check `json:"checks"`
	Review       *loop.Review `json:"review,omitempty"`
	Warnings     []string     `json:"warnings,omitempty"`
	CheckRuns    int64        `json:"checkRuns"`
	CheckSeconds float64      `json:"checkSeconds"`

	baseName string
}

// NewVerification takes the outcome of the one pass that stands for some files' changes since a commit.
func NewVerification(o loop.Outcome, baseName, commit string, files int) Verification {
	view, used := ViewOf(o.State, ""), o.Record.Used
	v := Verification{
		Verdict: view.Verdict, Verified: view.Verified, ShownBy: view.ShownBy, Doubts: view.Doubts,
		Reviewed: o.Record.Review != nil && o.Record.Review.Result == loop.Passed, Reason: view.Assurance,
		Base: commit, Files: files, Checks: o.Record.Checks, Review: o.Record.Review, Warnings: view.Warnings,
		CheckRuns: used.CheckRuns, CheckSeconds: float64(used.CheckMillis) / 1e3, baseName: baseName,
	}
	if v.Verdict == "" {
		v.Reason = loop.Sentence("Failed: " + o.Record.Reason)
	}
	return v
}

func (v Verification) String() string {
	const shortID = 8
	var out labelled
	for _, check := range v.Checks {
		if check.Result != loop.Passed && check.Output != "" {
			out.WriteString(strings.TrimRight(text.Printable(check.Output), "\n") + "\n\n")
		}
	}
	out.add("Changed", loop.Count(v.Files, "file")+" since "+v.baseName+inBrackets(v.Base[:shortID]))
	out.checks(v.Checks)
	out.add("Used", seconds(v.CheckSeconds)+" in "+loop.Count(int(v.CheckRuns), "run")+" of the checks")
	out.add("Review", reviewText(v.Review))
	out.add("Warning", v.Warnings...)
	out.add("Doubt", v.Doubts...)
	out.WriteString(oneLine(v.Reason))
	return out.String()
}
