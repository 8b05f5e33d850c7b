package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// judge makes a finished attempt a pass: it merges the work, has it checked, and takes it back if it does not hold.
func (f *fanIn) judge(ctx context.Context, a *attempt) error {
	s, board, err := f.read(ctx)
	if err != nil {
		return err
	}
	if a.Key != "" && !slices.ContainsFunc(board.Ready(), func(item loop.Item) bool { return item.Key == a.Key }) {
		return f.skip(a, board)
	}
	reply := allowedClaims(a, board)
	input := engine.Input{Evidence: loop.Evidence{Reply: reply, Item: a.Key, NoAgent: a.Dir == "", Steps: a.Steps}}
	m := &pendingMerge{Branch: a.Branch, Pass: s.Pass, Verdict: merged}
	if a.Key != "" && len(reply.Done) == 0 {
		m.Verdict, input.Rejected = unfinished, "the item was not reported done"
	}
	engine.HandOver(f.run.Store, s, f.run.handInCheckout())
	refusal, err := f.merge(m, a)
	if refusal != "" {
		input.Rejected, err = refusal, f.reject(m)
	}
	if err != nil {
		return err
	}

	before, err := hashUncommitted(f.repo.Dir)
	if err != nil {
		return err
	}
	prepared := f.preparedTree(ctx, s, m, &input)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if m.Verdict == merged && input.Rejected != "" {
		if err := f.reject(m); err != nil {
			return err
		}
	}
	input.Merged = m.Verdict == merged
	var pass *engine.Pass
	f.unlocked(func() { pass, err = f.run.judge(ctx, s, input, a.turn) })
	evidence := &pass.Evidence
	evidence.Host, evidence.Credentials = text.OneLine(a.Host, 40), a.credentials
	// The attempt after a conflict goes before all others, so timing is no excuse for a second.
	evidence.Conflicted = a.Conflicted && !a.afterConflict
	if !a.turn.began.IsZero() {
		// An attempt from before a kill, or from a shard, has no time to draw.
		evidence.Worker, evidence.Began = a.Worker, a.turn.began
	}
	if len(evidence.Checks) > 0 {
		err = cmp.Or(err, f.noteCheckOutput(before), f.workLog.save())
	}
	if err = cmp.Or(err, f.checkBranch(s)); err != nil {
		return err
	}
	if evidence.Merged && evidence.Rejected == "" && s.Terms.Branch != "" {
		if err := f.commitMerge(ctx, m, a, pass); err != nil {
			return err
		}
	}
	if evidence.Merged && evidence.Rejected != "" {
		// The merge has to be out of the tree before its pass is recorded.
		if err := f.reject(m); err != nil {
			return err
		}
	}
	if evidence.Rejected == "" {
		prepared.noteNeed(a, m, evidence)
	}
	var result engine.Result
	f.unlocked(func() { result, err = f.run.recordPass(ctx, s, pass, a.turn) })
	if result.Record.Pass == 0 {
		return err
	}
	if s.Terms.OnPass != "" || len(evidence.Branch.Rewritten) > 0 {
		// What goes unnoted is only taken for the user's.
		_ = f.noteCheckOutput(before)
	}
	if len(f.workLog.Installs) > 0 {
		f.workLog.Green = result.State.Progress.Green
	}
	if m.Verdict == merged {
		delete(f.workLog.Feedback, a.Key)
	} else {
		f.workLog.Feedback[a.Key] = itemFeedback{result.State.Feedback, result.State.Progress.Failures}
	}
	if problem := f.finishMerge(); problem != nil {
		f.run.Fail(problem)
		return problem
	}
	return err
}

// skip deals with a result whose item is done already, is given up, or waits for one that was not merged.
func (f *fanIn) skip(a *attempt, board loop.Board) error {
	a.Stage = rejected
	if entry := board.Find(a.Key); entry != nil && entry.Standing == loop.Done && a.Dir == "" {
		f.note(a.ID + " is done already, so its result is left out.")
		return errors.Join(f.discard(a), f.workLog.save())
	}
	f.note(a.ID + " is not ready to be merged: it is not pending, or it depends on an item that is not done.")
	if err := f.workLog.save(); err != nil {
		return err
	}
	return f.cleanUp(a)
}

// allowedClaims is an attempt's reply, cut down to what one worker can know: its own item, and the whole task
// only if that item is the last.
func allowedClaims(a *attempt, board loop.Board) loop.Reply {
	reply := a.Reply
	reply.Done = nil
	entry := board.Find(a.Key)
	if entry == nil {
		return reply
	}
	isOwn := func(id string) bool { return strings.TrimPrefix(id, "#") == strings.TrimPrefix(a.ID, "#") }
	if a.Marked || slices.ContainsFunc(a.Reply.Done, isOwn) {
		reply.Done = []string{entry.ID}
	}
	if len(board.IDs(loop.Pending)) > 1 {
		reply.Promised, reply.NearMiss = false, false
	}
	return reply
}
