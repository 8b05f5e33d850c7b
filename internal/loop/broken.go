package loop

import (
	"maps"
	"slices"
)

// noteBroken keeps the checks that an item leaves failing when it is given up from counting against the next ones,
// and tells the agent of them. givenUp is that item's id, if this pass gave it up.
func (j *judgement) noteBroken(givenUp string) {
	inNested := j.Progress.InNested || j.evidence.NestedChanged
	j.Progress.InNested = inNested && j.key != "" && givenUp == "" && len(j.settled) == 0
	isSetAside := j.Terms.Branch != "" && !inNested
	if len(j.Progress.Broken) == 0 && givenUp == "" {
		return
	}
	broken := map[string]string{}
	for _, check := range j.evidence.Checks {
		by := j.Progress.Broken[check.Command]
		if j.Progress.passedBefore(check) && !isSetAside && len(j.evidence.Tampered) == 0 {
			by = givenUp
		}
		if check.Result != Passed && by != "" {
			broken[check.Command] = by
		}
	}
	commands := slices.Sorted(maps.Keys(broken))
	j.Progress.Broken, j.Progress.Green = broken, without(j.Progress.Green, commands)
	for _, command := range commands {
		j.notify(Notice{Kind: LeftBroken, Item: broken[command], Command: command})
	}
}
