package loop

import "slices"

// Base is a checkpoint whose checks a claim is held to.
type Base struct {
	Checkpoint
	// Except lists the files whose changes since are the user's, or were accepted by a reviewer.
	Except []string `json:"except,omitempty"`
	// Overtaken means that an item was accepted since, which answered for the checks that judge every item.
	Overtaken bool `json:"overtaken,omitempty"`
}

// Covers reports whether a check is held to the base. An item's own check and a target have no say in the items
// before their turn, so an edit from then is still to be answered for.
func (b Base) Covers(c Check) bool { return !b.Overtaken || c.PerItem || c.Role == RoleScore }

// Bases lists what a claim is held to, the latest first.
func (s State) Bases() []Base {
	bases := []Base{{Checkpoint: s.Progress.Original}}
	for _, base := range slices.Backward(s.Progress.Earlier) {
		if base.Tree == s.Progress.Original.Tree {
			continue
		}
		base.Except = slices.Concat(base.Except, s.DoubtedFiles())
		bases = append(bases, base)
	}
	return bases
}

// DoubtedFiles lists the files that an item's doubt has answered for.
func (s State) DoubtedFiles() (files []string) {
	for _, doubt := range s.Doubts {
		if len(doubt.Items) > 0 {
			files = append(files, doubt.Files...)
		}
	}
	return files
}

// HoldsToOriginal reports whether claims must pass the checks as they were.
func (s State) HoldsToOriginal() bool {
	return s.Progress.Original.Tree != "" && s.HasCheck() && !slices.Contains(s.Terms.MayEdit, "**")
}

// HoldTo makes a checkpoint the one that later claims are compared with.
func (p *Progress) HoldTo(c Checkpoint) {
	p.Original, p.Accepted, p.Earlier = c, c, []Base{{Checkpoint: c}}
}

// TakeUserEdits holds later claims to the user's version of some files, and to the rest as before.
func (p *Progress) TakeUserEdits(files []string, now Checkpoint) {
	if last := len(p.Earlier) - 1; last < 0 || p.Earlier[last].Tree != p.Original.Tree {
		p.Earlier = append(slices.Clip(p.Earlier), Base{Checkpoint: p.Original})
	}
	p.except(files)
	p.Original, p.Earlier = now, append(p.Earlier, Base{Checkpoint: now})
}

func (p *Progress) except(files []string) {
	p.Earlier = slices.Clone(p.Earlier)
	for i := range p.Earlier {
		p.Earlier[i].Except = append(without(p.Earlier[i].Except, files), files...)
	}
}

// overtake moves the base to the files of an accepted claim.
func (p *Progress) overtake(now Checkpoint) {
	p.Original, p.Earlier = now, slices.Clone(p.Earlier)
	for i := range p.Earlier {
		p.Earlier[i].Overtaken = true
	}
}

// reasonsKept bounds the reasons that wait for a check to need them.
const reasonsKept = 5

// keepReason saves an accepted item's reason for changing a check, since that check may run only with a later item.
func (p *Progress) keepReason(item, reason string) {
	p.Reasons = append(slices.Clip(p.Reasons[max(len(p.Reasons)-reasonsKept+1, 0):]), item+": "+reason)
}
