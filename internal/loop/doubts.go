package loop

import "slices"

// Doubt is a reason why a claim that stands needs the user.
type Doubt struct {
	// Items holds the keys of the items that it is about, and is empty for the whole task.
	Items []string `json:"items,omitempty"`
	// Kind is empty for one that came from an earlier release or loop.
	Kind Kind   `json:"kind,omitempty"`
	Text string `json:"text"`
	// Files are the checks' own files that it is about, and Base is the checkpoint that has them as they were.
	Files []string   `json:"files,omitempty"`
	Base  Checkpoint `json:"base,omitzero"`
	// Command is the check that fails with them, if it could be run.
	Command string `json:"command,omitempty"`
	// Earlier means that it is from a loop before this one on the branch, so only the user can close it.
	Earlier bool `json:"earlier,omitempty"`
}

// doubtOf words a notice as a doubt about some items, or about the whole claim.
func doubtOf(n Notice, keys ...string) Doubt {
	return Doubt{Items: keys, Kind: n.Kind, Text: Words{}.ForUser(n)[0]}
}

// keys are those of its items, or the one empty key of a task.
func (d Doubt) keys() []string {
	if len(d.Items) == 0 {
		return []string{""}
	}
	return d.Items
}

// Doubts are those that are open.
type Doubts []Doubt

// cover reports whether one is about the item with a key, or about the task for "".
func (all Doubts) cover(key string) bool {
	return slices.ContainsFunc(all, func(d Doubt) bool { return slices.Contains(d.keys(), key) })
}

// Files lists those that an item's doubt has answered for.
func (all Doubts) Files() (files []string) {
	for _, doubt := range all {
		if len(doubt.Items) > 0 {
			files = append(files, doubt.Files...)
		}
	}
	return files
}

// same reports whether two doubts are about the same thing.
func (d Doubt) same(other Doubt) bool {
	return d.Command == other.Command && slices.Equal(d.Items, other.Items) && slices.Equal(d.Files, other.Files)
}

// Completion is how a loop would have completed.
type Completion struct {
	Reason   string `json:"reason"`
	Reviewed bool   `json:"reviewed,omitempty"`
}

// doubtsKept bounds what a long queue carries along. One is enough to keep a loop from being verified.
const doubtsKept = 100

// doubtsOf returns the doubts that last: those about a done item, and those about files that an item changed,
// which opening it again does not bring back.
func doubtsOf(doubts []Doubt, done []string) []Doubt {
	isDone := setOf(done)
	return slices.DeleteFunc(slices.Clone(doubts), func(d Doubt) bool {
		lasts := func(key string) bool { return isDone[key] || len(d.Files) > 0 || d.Earlier }
		return !slices.ContainsFunc(d.Items, lasts)
	})
}

// DoubtedStories lists the keys of the items that keep a finished queue from being verified by how they were marked.
func (s State) DoubtedStories() (keys []string) {
	for _, doubt := range s.Doubts {
		if s.IsFinished() && len(doubt.Files) == 0 && !doubt.Earlier {
			keys = append(keys, doubt.Items...)
		}
	}
	return keys
}

// DoubtTexts is never nil, since it is a list in JSON.
func DoubtTexts(doubts []Doubt) []string {
	texts := make([]string, len(doubts))
	for i, doubt := range doubts {
		texts[i] = doubt.Text
	}
	return texts
}

// acceptDoubts closes those of a loop that has stopped, and returns a line for each.
func (s *State) acceptDoubts() (accepted []string) {
	for _, doubt := range s.Doubts {
		accepted = append(accepted, "accept the doubt: "+doubt.Text)
		s.Notify(Notice{Kind: DoubtAccepted, Detail: doubt.Text})
	}
	s.Progress.Reviewed = append(Without(s.Progress.Reviewed, s.Doubts.Files()), s.Doubts.Files()...)
	s.Doubts = nil
	return accepted
}

// completeOnApproval completes a loop that was held, and returns what the user accepts by that.
func (s *State) completeOnApproval() (accepted []string) {
	if s.Terms.RequireVerified && s.Verdicts().ofWork().Verdict != Verified {
		accepted = append(accepted, "accept that it is not verified. "+s.Verdicts().Assurance())
	}
	s.Status, s.Cause, s.Reason = Complete, ClaimHolds, s.Held.Reason
	s.Reviewed, s.Held = s.Held.Reviewed, nil
	// It is an ending of its own, with its own end actions.
	s.Resumes++
	return append(accepted, "complete the loop")
}
