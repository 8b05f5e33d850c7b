package loop

import (
	"maps"
	"slices"
)

// noteBroken keeps the checks that an item leaves failing when it is given up from counting against the next ones,
// and tells the agent of them. givenUp is that item's id, if this pass gave it up.
func (c *conclusion) noteBroken(givenUp string) {
	inNested := c.Progress.InNested || c.Evidence.NestedChanged
	c.Progress.InNested = inNested && c.key != "" && givenUp == "" && len(c.settled) == 0
	isSetAside := c.Terms.Branch != "" && !inNested
	if len(c.Progress.Broken) == 0 && givenUp == "" {
		return
	}
	if givenUp != "" && !isSetAside {
		c.Progress.startWorkFrom(c.Evidence.Checks)
	}
	broken := map[string]string{}
	for _, check := range c.Evidence.Checks {
		by := c.Progress.Broken[check.Command]
		if c.Progress.passedBefore(check) && !isSetAside && len(c.Evidence.Tampered) == 0 {
			by = givenUp
		}
		if check.Result != Passed && by != "" {
			broken[check.Command] = by
		}
	}
	commands := slices.Sorted(maps.Keys(broken))
	c.Progress.Broken, c.Progress.Green = broken, Without(c.Progress.Green, commands)
	for _, command := range commands {
		c.notify(Notice{Kind: LeftBroken, Item: broken[command], Command: command})
	}
}

// DropWork follows an item's work out of the files: the checks stand as they did before it.
func (p *Progress) DropWork() {
	p.keepResults(p.Before)
	p.Failures = nil
}
