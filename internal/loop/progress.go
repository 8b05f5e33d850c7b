package loop

import (
	"cmp"
	"slices"
)

// Progress is what earlier passes achieved, for comparison with the next.
type Progress struct {
	// Checks are the results for the tree as it stands, and Green the checks that have ever passed.
	Checks []Check  `json:"checks,omitempty"`
	Green  []string `json:"green,omitempty"`
	// Before has the results for the files that the work in hand began with, where they are known.
	Before []Check `json:"before,omitempty"`
	// Failures are the checks that the next prompt shows.
	Failures []Check          `json:"failures,omitempty"`
	Scores   Scores           `json:"scores,omitzero"`
	Criteria []CriterionState `json:"criteria,omitempty"`
	// Met lists the criteria that have ever been met, and Labels the most claims seen at or above each level.
	Met        []string `json:"met,omitempty"`
	Labels     []int    `json:"labels,omitempty"`
	Hypotheses []string `json:"hypotheses,omitempty"`
	// Reply is the fingerprint of the last reply.
	Reply string `json:"reply,omitempty"`

	// Good is where a rollback returns to, and Tree what the next pass starts from.
	Good Checkpoint `json:"good,omitzero"`
	Tree string     `json:"tree,omitempty"`
	// SinceGood holds the keys of the items that were finished after Good, whose work a rollback takes too.
	SinceGood []string `json:"sinceGood,omitempty"`
	// Undone lists the passes whose work the user has rolled back.
	Undone []int `json:"undone,omitempty"`
	// Last is where git stood before the pass under way. Start names the checkpoint of the latest start or resume.
	Last  Checkpoint `json:"last,omitzero"`
	Start string     `json:"start,omitempty"`
	// BeforeItem is where git stood before the item in hand, once that has taken more than a pass.
	BeforeItem Checkpoint `json:"beforeItem,omitzero"`
	// Original has the checks' own files as claims are held to them, and Accepted is the tree of the last accepted
	// item, or of the start. Both are empty in a loop that no command started.
	Original Checkpoint `json:"original,omitzero"`
	Accepted Checkpoint `json:"accepted,omitzero"`
	// First is the start, to which the checks that had no say in the accepted items are still held.
	First Checkpoint `json:"first,omitzero"`
	// Reviewed lists the checks' files whose changes since then a reviewer has accepted.
	Reviewed []string `json:"reviewed,omitempty"`
	// Reasons are for checks that have yet to run.
	Reasons []string `json:"reasons,omitempty"`
	// NoWork means that no pass on the work in hand has changed a file yet.
	NoWork bool `json:"noWork,omitempty"`
	// OwnFiles stands in for Original where there is no git: it has the hashes of those files.
	OwnFiles map[string]string `json:"ownFiles,omitempty"`
	// Claims has what went before the next claim, by the key of its item, or by "" for the whole task.
	Claims map[string]ClaimHistory `json:"claims,omitempty"`
	// Nested has a fingerprint of each submodule and other repository inside the project, by its folder.
	Nested map[string]string `json:"nested,omitempty"`
	// Broken has the checks that an item which was given up has left failing, with that item's id.
	Broken map[string]string `json:"broken,omitempty"`
	// InNested means that the item in hand has work in one of the Nested, which no branch can set aside.
	InNested bool  `json:"inNested,omitempty"`
	Waits    Waits `json:"waits,omitzero"`

	// Stalled and Unavailable count passes in a row. Tampered counts all that changed a protected file.
	Stalled     int `json:"stalled,omitempty"`
	Unavailable int `json:"unavailable,omitempty"`
	Tampered    int `json:"tampered,omitempty"`
}

// PassStart is the checkpoint from which the pass under way began.
func (p Progress) PassStart() Checkpoint {
	last := p.Last
	last.Tree = p.Tree
	return last
}

// ItemStart is the checkpoint from which the work on the item in hand began.
func (p Progress) ItemStart() Checkpoint { return cmp.Or(p.BeforeItem, p.PassStart()) }

// Rebase takes over a new baseline, and keeps the history that came before it.
func (p *Progress) Rebase(baseline Progress) {
	p.Checks, p.Good, p.Tree, p.SinceGood = baseline.Checks, baseline.Good, baseline.Tree, baseline.SinceGood
	p.Last, p.Start, p.BeforeItem = baseline.Last, baseline.Start, Checkpoint{}
	p.Green = slices.DeleteFunc(slices.Clone(baseline.Green), func(command string) bool {
		return slices.ContainsFunc(p.Checks, func(c Check) bool { return c.Command == command && c.Result == Failed })
	})
	if baseline.Before != nil {
		p.Before = baseline.Before
	}
	p.Scores.Current, p.Nested = baseline.Scores.Current, baseline.Nested
}

// StartFrom makes a checkpoint the one that the next pass begins with, and that a rollback returns to.
func (p *Progress) StartFrom(c Checkpoint) {
	p.Good, p.Last, p.Tree = c, c, c.Tree
	p.SinceGood, p.BeforeItem = nil, Checkpoint{}
}
