package loop

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// unavailablePasses is how many passes in a row may have a check that cannot run.
const unavailablePasses = 3

// Checks are the rules for a loop's checks: which are due, and what a result counts for.
type Checks struct {
	terms    Terms
	work     Work
	allowed  []string
	progress Progress
}

// Checks returns those rules, as the loop stands.
func (s State) Checks() Checks { return Checks{s.Terms, s.Work, s.Allowed, s.Progress} }

// standing are the commands that run at the end of every pass.
func (all Checks) standing() []Check {
	var checks []Check
	for _, command := range slices.Concat(all.terms.Verify, all.work.Gates) {
		check := Check{Role: RoleVerify, Command: command}
		if !slices.ContainsFunc(checks, func(c Check) bool { return c.Command == command }) {
			checks = append(checks, check)
		}
	}
	for _, command := range all.terms.Until {
		checks = append(checks, Check{Role: RoleUntil, Command: command})
	}
	if all.terms.Criteria != nil {
		for _, c := range all.terms.Criteria.List {
			check := Check{Role: RoleCriterion, Command: c.Command, Name: c.Name, PendingExit: c.PendingExit}
			if check.Command != "" {
				checks = append(checks, check)
			}
		}
	}
	if all.terms.Score != nil {
		checks = append(checks, Check{Role: RoleScore, Command: all.terms.Score.Command})
	}
	return checks
}

// Due lists the checks that a pass needs, given the rest of its evidence. One that may not
// run already has its result.
func (all Checks) Due(evidence Evidence) []Check {
	checks, item := all.standing(), all.work.Last
	var own []Check
	if evidence.Queue != nil {
		for i, check := range checks {
			readsItem := namesItem(check.Command) || slices.Contains(evidence.PerItem, check.Command)
			checks[i].PerItem = readsItem && check.Role != RoleScore
		}
		board := all.work.Board(*evidence.Queue)
		if entry := board.Find(cmp.Or(evidence.Item, all.work.Current)); entry != nil {
			item = entry.ID
		}
		claimed := all.work.claims(board, evidence.Reply, all.work.claimKey(evidence))
		if len(claimed) > 0 && !slices.ContainsFunc(claimed, func(e *Entry) bool { return e.ID == item }) {
			item = claimed[0].ID
		}
		item = board.checkedAs(item)
		own = all.ofItems(board, claimed, checks, item)
	}
	for i := range checks {
		checks[i].Item = item
	}
	checks = append(checks, own...)
	allowed := setOf(all.allowed)
	for i := range checks {
		if !allowed[checks[i].Command] {
			checks[i].Result, checks[i].Cause = Unavailable, "it waits for `ralph-loop allow`"
		}
	}
	return checks
}

// ofItems are the claimed items' own checks. When the claims would finish the queue, the earlier
// items' checks run again too, since later work may have broken them.
func (all Checks) ofItems(board Board, claimed []*Entry, standing []Check, covered string) []Check {
	var checks []Check
	records, ran, isClaimed := all.work.Places(), map[string]bool{}, map[string]bool{}
	add := func(entry *Entry, again bool) {
		var record ItemState
		if i, known := records[entry.Key]; known {
			record = all.work.Items[i]
		}
		own := Check{Role: RoleItem, Name: entry.Key, Item: entry.ID, PerItem: true}
		for _, own.Command = range record.Commands {
			if !again || !ran[own.Command] || namesItem(own.Command) {
				checks = append(checks, own)
				ran[own.Command] = true
			}
		}
		for _, check := range standing {
			// What a plan had done before the loop began was never held to its checks.
			isDue := !again || record.Attempts > 0 || all.terms.Queue.Each != ""
			if check.PerItem && entry.ID != covered && !entry.Added && isDue {
				own.Command = check.Command
				checks = append(checks, own)
			}
		}
	}
	for _, entry := range claimed {
		isClaimed[entry.Key] = true
		add(entry, false)
	}
	if slices.ContainsFunc(board, func(e Entry) bool { return e.IsOpen() && !isClaimed[e.Key] }) {
		return checks
	}
	for i := range board {
		if board[i].Standing == Done && !isClaimed[board[i].Key] {
			add(&board[i], true)
		}
	}
	return checks
}

// ItemVariable is where checks and agents find the id of the item in hand.
const ItemVariable = "RALPH_ITEM"

func namesItem(command string) bool { return strings.Contains(command, ItemVariable) }

// withMissing adds an unavailable result for each standing check that has none, so that leaving one
// out can never pass.
func (all Checks) withMissing(results []Check) []Check {
	for _, due := range all.standing() {
		if !slices.ContainsFunc(results, due.same) {
			due.Result, due.Cause = Unavailable, "it was not run"
			results = append(slices.Clip(results), due)
		}
	}
	return results
}

func (c Check) same(other Check) bool {
	return c.Role == other.Role && c.Command == other.Command && c.Name == other.Name
}

// Problem says in one line what is wrong with a check that did not pass.
func (c Check) Problem() string {
	if c.Result == Failed {
		return "`" + c.Command + "` failed with exit status " + strconv.Itoa(c.Exit)
	}
	return "`" + c.Command + "` is unavailable: " + cmp.Or(c.Cause, "it gave no result")
}

// Regression returns a check that has passed before and fails now, or nil.
func (p Progress) Regression(results []Check) *Check {
	for i, check := range results {
		if check.Result == Failed && p.passedBefore(check) {
			return &results[i]
		}
	}
	return nil
}

func (p Progress) passedBefore(check Check) bool {
	return !check.PerItem && slices.Contains(p.Green, check.Command)
}

// CostsWork reports whether a check's failure would refuse a promise, undo the pass or reopen its item.
// Such a failure is worth a second run, and so is the first on the files that the work began with.
func (all Checks) CostsWork(check Check, evidence Evidence) bool {
	undoesPass := all.progress.passedBefore(check) && (all.terms.Rollback || all.terms.Queue != nil)
	_, adds := all.progress.addsFailure(check)
	return evidence.Reply.Promised || undoesPass || check.PerItem && evidence.Item != "" ||
		adds && all.terms.Queue != nil || evidence.NoWork && all.progress.Before == nil
}

// changed reports whether any check came out otherwise than it did last time, timings aside.
func (p Progress) changed(results []Check) bool {
	return slices.ContainsFunc(results, func(now Check) bool {
		i := slices.IndexFunc(p.Checks, now.same)
		if i < 0 || now.Role == RoleScore {
			return false
		}
		before := p.Checks[i]
		return before.Result != now.Result ||
			now.Result == Failed && (before.Exit != now.Exit || before.Fingerprint != now.Fingerprint)
	})
}

// keepResults makes results the ones that the next pass is compared with.
func (p *Progress) keepResults(results []Check) {
	p.Checks, p.Green = nil, slices.Clip(p.Green)
	for _, check := range results {
		if check.Role == RoleItem && check.Result == Passed {
			continue
		}
		if check.Result == Passed && !slices.Contains(p.Green, check.Command) {
			p.Green = append(p.Green, check.Command)
		}
		check.Output = ""
		p.Checks = append(p.Checks, check)
	}
}

// TakeBaseline records how the checks stand before the first pass, or at a resume. It returns them as they count.
func (s *State) TakeBaseline(results []Check) []Check {
	results = s.Progress.settleScore(results)
	ran := slices.DeleteFunc(slices.Clone(results), func(c Check) bool { return c.Result == Unavailable })
	s.Progress.keepResults(ran)
	s.Progress.startWorkFrom(ran)
	if score, scores := scoreOf(results), &s.Progress.Scores; score != "" {
		scores.Baseline, scores.Current, scores.Best = score, score, score
	}
	return results
}

func scoreOf(results []Check) string {
	for _, check := range results {
		if check.Role == RoleScore && check.Result == Passed {
			return check.Number
		}
	}
	return ""
}

// Bears reports whether a result bears a claim out: it passed or, if it is a score, has reached the target.
func (all Checks) Bears(c Check) bool {
	if c.Role == RoleScore {
		return c.Result == Passed && all.terms.Score.Target != "" && all.terms.Score.Reached(c.Number)
	}
	return c.Result == Passed
}

// Settle returns a result as it would count in this loop, where a score command that failed may still give a score.
func (all Checks) Settle(c Check) Check { return all.progress.settleScore([]Check{c})[0] }

// Commands are those of State.Commands that test the work.
func (all Checks) Commands() (commands []string) {
	for _, check := range all.standing() {
		commands = append(commands, check.Command)
	}
	for _, item := range all.work.Items {
		commands = append(commands, item.Commands...)
	}
	return commands
}

// Any reports whether a command can bear a claim out.
func (all Checks) Any() bool {
	hasOwn := func(item ItemState) bool { return len(item.Commands) > 0 }
	bearsClaim := func(c Check) bool { return c.Role != RoleScore || all.terms.Score.Target != "" }
	return slices.ContainsFunc(all.standing(), bearsClaim) || slices.ContainsFunc(all.work.Items, hasOwn)
}
