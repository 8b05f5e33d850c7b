package loop

import (
	"maps"
	"reflect"
	"slices"
)

// ClaimHistory is what went before the next claim on one item, or on the whole task.
type ClaimHistory struct {
	// These say which of the refusals that come only once it has had.
	RefusedForChecks bool `json:"refusedForChecks,omitempty"`
	RefusedAsStory   bool `json:"refusedAsStory,omitempty"`
	RefusedForProof  bool `json:"refusedForProof,omitempty"`
	// RefusedMessage means that the work was finished, and a hook refused only its commit's message.
	RefusedMessage bool `json:"refusedMessage,omitempty"`
	// Failed lists the commands that have failed, or missed their target, in a pass.
	Failed []string `json:"failed,omitempty"`
	// Reason is the agent's latest for changing a check, and Findings are the reviewer's latest.
	Reason   string    `json:"reason,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
}

// keepClaim records what follows from the pass's claim, whether or not it was accepted.
func (c *conclusion) keepClaim() {
	if len(c.items.unchecked) > 0 && c.facts.claimHolds() {
		c.notify(Notice{Kind: NeverApproved, Item: List(c.items.unchecked)})
	}
	settled := c.record.Settled
	// What was doubted of an item that is done again, or is open again, no longer holds.
	c.Doubts = doubtsOf(c.Doubts, Without(c.Work.doneKeys(), settled))
	if len(settled) > 0 || c.facts.claimHolds() {
		c.acceptClaim()
	}

	c.Progress.Claims = maps.Clone(c.Progress.Claims)
	delete(c.Progress.Claims, c.key)
	h := c.history
	for _, check := range c.Evidence.Checks {
		if check.Result != Unavailable && !c.Checks().Bears(check) && !slices.Contains(h.Failed, check.Command) {
			h.Failed = append(slices.Clip(h.Failed), check.Command)
		}
	}
	if len(settled) == 0 && !reflect.ValueOf(h).IsZero() {
		if c.Progress.Claims == nil {
			c.Progress.Claims = map[string]ClaimHistory{}
		}
		c.Progress.Claims[c.key] = h
	}
}

// acceptClaim opens the claim's doubts, closes those that it has put right, and moves what the next is held to.
func (c *conclusion) acceptClaim() {
	settled, now, recheck := c.record.Settled, c.Evidence.Checkpoint, c.recheck
	// A check that guards nothing was not run as it was, so an edit to it is yet to be answered for.
	unguarded := func(failure Check) bool { return !c.Checks().Guards(failure) }
	green, open := !slices.ContainsFunc(c.Progress.Failures, unguarded) && now.Name != "", len(c.Doubts)
	c.Doubts = slices.DeleteFunc(c.Doubts, func(d Doubt) bool {
		return green && slices.ContainsFunc(recheck.PutRight, d.same)
	})
	putRight := len(c.Doubts) < open
	for _, doubt := range c.doubts {
		if doubt.Items == nil && len(settled) > 0 {
			doubt.Items, doubt.Text = settled, List(c.settled)+": "+doubt.Text
		}
		isNew := !slices.ContainsFunc(c.Doubts, doubt.same)
		if isNew && len(Without(doubt.Items, settled)) == 0 && len(c.Doubts) < doubtsKept {
			c.Doubts = append(c.Doubts, doubt)
		}
	}
	if c.Terms.Queue == nil {
		c.Basis = c.basisOf("", nil)
		c.record.Basis = c.Basis
	}
	if c.Progress.Original.Tree == "" || now.Tree == "" {
		return
	}
	if len(settled) > 0 {
		c.Progress.Accepted = now
		if recheck.Failed == nil && c.history.Reason != "" {
			c.Progress.keepReason(List(c.settled), c.history.Reason)
		}
	}
	if review := c.review; recheck.Failed != nil && review != nil && review.ChecksAccepted {
		c.Progress.Reviewed = append(Without(c.Progress.Reviewed, recheck.Files), recheck.Files...)
	}
	// A doubt about the whole task is found anew with each claim, so its base must stay.
	if green && (len(settled) > 0 || putRight && len(c.doubts) == 0) {
		c.Progress.Original = now
	}
}

// whyUnverified is the fact Unverified.
func (c *conclusion) whyUnverified() string {
	switch {
	case !c.facts.claimHolds():
		return ""
	case len(c.Doubts) > 0:
		return "it is not verified, with " + Count(len(c.Doubts), "doubt")
	case c.Terms.RequireVerified && c.Verdicts().ofWork().Verdict != Verified:
		return "you asked for no less than verified"
	}
	return ""
}
