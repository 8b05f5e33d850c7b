package loop

import "slices"

// Base is a checkpoint whose checks a claim is held to.
type Base struct {
	Checkpoint
	// Overtaken means that an item was accepted since, which answered for the checks that judge every item.
	Overtaken bool `json:"overtaken,omitempty"`
}

// Covers reports whether a claim's check is held to the base. An item's own check and a target have no say in the
// items before their turn, so an edit from then is still to be answered for. The last claim answers for every check,
// since one item may have weakened a test that still passed, and another broken what it tested.
func (b Base) Covers(claim Claim, c Check) bool {
	return !b.Overtaken || claim.Completes || c.PerItem || c.Role == RoleScore
}

// Bases lists what a claim is held to, the latest first.
func (p Progress) Bases() []Base {
	bases := []Base{{Checkpoint: p.Original}}
	if first := p.First; first.Tree != "" && first.Tree != p.Original.Tree {
		bases = append(bases, Base{Checkpoint: first, Overtaken: true})
	}
	return bases
}

// Answered lists the files whose changes since a base the agent has answered for already.
func (s State) Answered(base Base) []string {
	if base.Overtaken {
		return slices.Concat(s.Doubts.Files(), s.Progress.Reviewed)
	}
	return nil
}

// HeldToOriginal reports whether claims must pass the checks as they were.
func (all Checks) HeldToOriginal() bool {
	return all.progress.Original.Tree != "" && all.Any() && !slices.Contains(all.terms.MayEdit, "**")
}

// HoldTo makes a checkpoint the one that later claims are compared with.
func (p *Progress) HoldTo(c Checkpoint) {
	p.Original, p.Accepted, p.First, p.Reviewed = c, c, c, nil
}

// reasonsKept bounds the reasons that wait for a check to need them.
const reasonsKept = 5

// keepReason saves an accepted item's reason for changing a check, since that check may run only with a later item.
func (p *Progress) keepReason(item, reason string) {
	p.Reasons = append(slices.Clip(p.Reasons[max(len(p.Reasons)-reasonsKept+1, 0):]), item+": "+reason)
}
