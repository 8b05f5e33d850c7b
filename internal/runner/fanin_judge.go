package runner

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/project"
	"ralph-loop/internal/text"
)

// errOutdated has an attempt judged again: the user has committed, or edited a shared file, since its merge was made.
var errOutdated = errors.New("the merge is out of date")

// judge makes a finished attempt a pass. Its merge is checked in fan-in's fork, and lands only if it holds.
func (f *fanIn) judge(ctx context.Context, a *attempt) error {
	s, board := f.accepted.State, f.accepted.board
	if a.Landed != nil && !f.project.Contains(f.accepted.head, a.Landed.After) {
		a.Landed = nil
	}
	if !a.isDue(board) {
		return f.skip(a, board)
	}
	m, pass, err := f.tryMerge(ctx, s, board, a)
	head, branchErr := f.headOn(s)
	if err = cmp.Or(err, branchErr); err != nil {
		return err
	}
	if m.Verdict != rejected && (head != m.Before || f.sharedWereEdited(m)) {
		return errOutdated
	}
	written, err := f.land(s, m)
	if err != nil {
		return err
	}
	pass.LeaveFork(written)
	f.describe(&pass.Evidence, a)
	var result judge.Result
	f.unlocked(func() { result, err = f.run.recordPass(ctx, s, pass, a.turn) })
	if result.Record.Pass == 0 {
		return err
	}
	if m.Verdict == merged {
		delete(f.workLog.Feedback, a.Key)
	} else {
		f.workLog.Feedback[a.Key] = itemFeedback{result.State.Feedback, result.State.Progress.Failures}
	}
	if problem := f.finishMerge(); problem != nil {
		f.run.fail(problem)
		return problem
	}
	return err
}

// isDue reports whether the queue still wants an attempt's result.
func (a *attempt) isDue(board loop.Board) bool {
	entry := board.Find(a.Key)
	return a.Key == "" || a.Landed != nil && entry != nil && entry.Claimed ||
		slices.ContainsFunc(board.Ready(), func(item loop.Item) bool { return item.Key == a.Key })
}

// tryMerge merges an attempt in fan-in's fork, and has it judged there.
func (f *fanIn) tryMerge(ctx context.Context, s loop.State, board loop.Board, a *attempt) (
	m *pendingMerge, pass *judge.Pass, err error,
) {
	input, head := a.input(board), f.accepted.head
	m = &pendingMerge{Branch: a.Branch, Pass: s.Pass, Verdict: merged, landing: landing{head, head}}
	if m.Files = map[string]edit{}; input.Rejected != "" {
		m.Verdict = unfinished
	}
	for name, present := range f.shared.read(f.root) {
		m.Files[name] = edit{present, present}
	}
	var refusal string
	if a.Landed != nil {
		m.landing = *a.Landed
	} else if refusal, err = f.merge(m, a); err != nil {
		return nil, nil, err
	}
	if err := f.checkOut(m, m.After, true); err != nil {
		return nil, nil, err
	}
	if f.run.Setup != "" && refusal == "" && m.Verdict == merged {
		if refusal, err = f.setUp(ctx, m, s.Terms); err != nil {
			return nil, nil, err
		}
	}
	input.Attempt.Base, input.Attempt.Tip = m.Before, m.After
	input.Rejected = cmp.Or(refusal, input.Rejected)
	input.Merged = input.Rejected == ""
	f.unlocked(func() { pass, err = f.run.judge(ctx, f.run.Store.InFork(f.fork.Dir, 0), f.inForks(s), input, a.turn) })
	if err == nil && pass.Evidence.Rejected == "" && a.Landed == nil {
		err = f.commitMerge(ctx, s, m, a, pass)
	}
	if refusal != "" || m.Verdict == merged && pass.Evidence.Rejected != "" {
		m.Verdict, m.Files = rejected, nil
	}
	if m.Verdict == rejected || a.Landed != nil {
		m.landing = landing{head, head}
	}
	return m, pass, err
}

// commitMerge gives an accepted merge its marks and, in a loop with a branch, the loop's own commit.
func (f *fanIn) commitMerge(ctx context.Context, s loop.State, m *pendingMerge, a *attempt, pass *judge.Pass) (
	err error,
) {
	if s.Terms.Branch != "" {
		// Only the agent's own commits stay, and the loop's goes on top.
		kept, err := f.project.MergeOwn(m.Before, a.Base, a.Tip, a.Subject, a.message())
		if err != nil {
			// They merge only together with what it left uncommitted.
			kept = m.After
		}
		if err := f.checkOut(m, kept, false); err != nil {
			return err
		}
	}
	f.unlocked(func() { m.After, err = pass.CommitMerge(ctx) })
	for name, marked := range f.shared.read(f.fork.Dir) {
		m.Files[name] = edit{m.Files[name].Before, marked}
	}
	return err
}

// inForks is the loop with its plan named from the project's root, so that each fork reads and marks its own copy.
func (f *fanIn) inForks(s loop.State) loop.State {
	if source := *s.Terms.Queue; filepath.IsAbs(source.File) {
		source.File, s.Terms.Queue = f.shared.plan, &source
	}
	return s
}

// describe adds to a pass's evidence what only fan-in knows of its attempt.
func (f *fanIn) describe(e *loop.Evidence, a *attempt) {
	e.Host, e.Credentials, e.CheckTime = text.OneLine(a.Host, 40), a.credentials, e.CheckTime.Plus(a.checkTime)
	// The attempt after a conflict goes before all others, so timing is no excuse for a second.
	e.Conflicted = a.Conflicted && !a.afterConflict
	if e.Rejected != "" {
		e.KeptOn = a.Branch
	}
	if !a.turn.began.IsZero() {
		// An attempt from before a kill, or from a shard, has no time to draw.
		e.Worker, e.Began = a.Worker, a.turn.began
	}
	lists := slices.DeleteFunc(loop.Paths(e.Changes), func(file string) bool {
		return !project.ListsDependencies(file)
	})
	if f.run.Setup != "" && e.Rejected == "" && len(lists) > 0 {
		item := cmp.Or(a.ID, a.Subject)
		e.Notify(loop.Notice{Kind: loop.NotInstalled, Item: item, Files: lists, Command: f.run.Setup})
	}
}

// input is what a judgement is told of an attempt.
func (a *attempt) input(board loop.Board) judge.Input {
	e := loop.Evidence{Reply: allowedClaims(a, board), Item: a.Key, NoAgent: a.Dir == "", Steps: a.Steps, Merged: true}
	if a.Key != "" && len(e.Reply.Done) == 0 {
		e.Rejected = "the item was not reported done"
	}
	return judge.Input{Evidence: e, Attempt: &judge.Attempt{Base: a.Base, Tip: a.Tip, Proofs: &a.proofs}}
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
