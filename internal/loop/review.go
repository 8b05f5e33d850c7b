package loop

import (
	"slices"
	"strconv"
	"strings"
)

// Reviewer gives the second opinion: a host with an optional model, or a shell command.
type Reviewer struct {
	Host    string `json:"host,omitempty"`
	Model   string `json:"model,omitempty"`
	Command string `json:"command,omitempty"`
}

// Finding is one reason why a reviewer failed a claim. File and Line may be unknown.
type Finding struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// Review is how one review came out.
type Review struct {
	// Result is Unavailable after a crash, a timeout or a reply with no verdict. Cause then says which.
	Result Result `json:"result,omitempty"`
	Cause  string `json:"cause,omitempty"`
	// Lasting means that the cause is not one that another pass could outlast.
	Lasting bool `json:"-"`
	// Findings belong to a fail, which has at least one.
	Findings []Finding `json:"findings,omitempty"`
	// Evidence is the reviewer's word on each criterion, where it gave one.
	Evidence []Tick `json:"evidence,omitempty"`
	// ChecksAccepted means that it was asked about changed check files, and passed the claim.
	ChecksAccepted bool `json:"checksAccepted,omitempty"`
	// Resolved counts the earlier findings that are resolved, by its own account.
	Resolved int   `json:"resolved,omitempty"`
	Used     Usage `json:"used,omitzero"`
}

// weigh refuses a claim that the reviewer failed, or could not judge.
func (review Review) weigh(j *Judgement) {
	j.review = &review
	if failed := j.recheck.Failed; failed != nil && review.ChecksAccepted {
		j.doubts = slices.DeleteFunc(j.doubts, j.recheck.doubt(OldChecksFail, "").same)
		j.notices = append(j.notices, Notice{Kind: ChangeAccepted, Command: failed.Command, Files: j.recheck.Files})
	}
	switch earlier := j.history.Findings; review.Result {
	case Passed:
		j.doubts = slices.DeleteFunc(j.doubts, func(d Doubt) bool { return d.Kind == IdleTask || d.Kind == IdleItem })
	case Failed:
		j.history.Findings = review.Findings
		// Any edit changes the tree, so only the reviewer can say whether the pass got anywhere.
		j.inCircles = len(earlier) > 0 && review.Resolved == 0 && len(review.Findings) >= len(earlier)
		j.answeredReview = len(earlier) > 0
		j.objection = &objection{why: "the reviewer failed it"}
		if len(review.Findings) > 0 {
			j.objection.why += ": " + strings.TrimSuffix(Clip(review.Findings[0].String(), 200), ".")
		}
	default:
		j.objection = &objection{why: review.problem(), unavailable: true}
	}
}

func (review Review) problem() string {
	if review.Result == Passed || review.Result == Failed {
		return ""
	}
	return "the review is unavailable: " + review.Cause
}

func (f Finding) String() string {
	place := f.File
	if f.File != "" && f.Line > 0 {
		place += ":" + strconv.Itoa(f.Line)
	}
	return strings.TrimPrefix(place+": "+f.Problem, ": ")
}
