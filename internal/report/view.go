package report

import (
	"time"

	"ralph-loop/internal/loop"
)

// View is a loop as it is shown to people, and the object that `status --json` prints.
type View struct {
	Active        bool         `json:"active"`
	Status        loop.Status  `json:"status"`
	Reason        string       `json:"reason"`
	Iteration     int          `json:"iteration"`
	MaxIterations int          `json:"maxIterations"`
	Prompt        string       `json:"prompt"`
	Promise       string       `json:"completionPromise"`
	SessionID     string       `json:"sessionId"`
	Verified      bool         `json:"verified"`
	Verdict       loop.Verdict `json:"verdict"`
	ShownBy       []string     `json:"shownBy"`
	Reviewed      bool         `json:"reviewed"`
	Doubts        []string     `json:"doubts"`

	// Assurance is the verdict in words.
	Assurance string `json:"-"`
	// Goal and Earlier are the Branch's. OfTask is what stands behind the task of a loop without a queue.
	Goal    string       `json:"-"`
	Earlier loop.Earlier `json:"-"`
	OfTask  loop.Basis   `json:"-"`

	ID   string `json:"id,omitempty"`
	Host string `json:"host,omitempty"`
	File string `json:"file,omitempty"`
	// Branch is the one that the loop commits to, Base the commit that it began at, and Worktree its own folder.
	Branch    string    `json:"branch,omitempty"`
	Base      string    `json:"base,omitempty"`
	Worktree  string    `json:"worktree,omitempty"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	// LoopFlag ends a command that is meant for this loop.
	LoopFlag string `json:"-"`
	// Runner means that `ralph-loop run` drives the loop, and no session does.
	Runner bool `json:"-"`
	// NextStep is what the user can do now, and advice the same for one who is reading the report.
	NextStep string `json:"nextStep,omitempty"`
	advice   string
	Used     loop.Spend `json:"used,omitzero"`
	// ReviewUsed is the reviewer's part of Used.
	ReviewUsed loop.Usage         `json:"reviewUsed,omitzero"`
	Left       map[string]float64 `json:"left,omitempty"`

	Checks   []loop.Check          `json:"checks,omitempty"`
	Criteria []loop.CriterionState `json:"criteria,omitempty"`
	Score    *ScoreView            `json:"score,omitempty"`
	Queue    *QueueView            `json:"queue,omitempty"`
	Workers  []loop.Worker         `json:"workers,omitempty"`
	// Denied lists shell calls that were refused, for the user to run once.
	Denied []string `json:"denied,omitempty"`
	// Approvals lists what waits for `ralph-loop allow`.
	Approvals []string `json:"approvals,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
	// Accepted has the doubts that the user accepted.
	Accepted []string `json:"-"`
	// Questions are the agent's open ones. Messages are the user's, and the last Undelivered wait for a pass.
	Questions   []string           `json:"questions,omitempty"`
	Messages    []loop.UserMessage `json:"messages,omitempty"`
	Undelivered int                `json:"undelivered,omitempty"`
}

// NeedsPerson reports whether the loop has stopped short, or runs but waits for an approval or an answer, or has
// gone silent.
func (v View) NeedsPerson() bool {
	if v.Active {
		return len(v.Approvals)+len(v.Questions) > 0 || v.NextStep != ""
	}
	return v.Status != loop.None && v.Status != loop.Complete && v.Status != loop.Cancelled
}

// ScoreView holds decimal text.
type ScoreView struct {
	Current  string `json:"current,omitempty"`
	Best     string `json:"best,omitempty"`
	Baseline string `json:"baseline,omitempty"`
	Target   string `json:"target,omitempty"`
	Minimize bool   `json:"minimize,omitempty"`
}

// QueueView sums up a queue. Current is the id of the item in hand, and Failed the residual ones.
type QueueView struct {
	Total    int      `json:"total"`
	Done     int      `json:"done"`
	Claimed  int      `json:"claimed"`
	Pending  int      `json:"pending"`
	Residual int      `json:"residual"`
	Percent  int      `json:"percent"`
	Current  *string  `json:"current"`
	Failed   []string `json:"failed"`
	// Error says why the source cannot be read.
	Error string     `json:"error,omitempty"`
	Items []ItemView `json:"items"`
	// These are the Queue's.
	Reading string         `json:"-"`
	LeftOut []loop.LeftOut `json:"-"`
}

// ItemView is one item's history. Outcome is "done", "claimed", "pending", "residual" or "skipped".
type ItemView struct {
	Key      string `json:"-"`
	ID       string `json:"id"`
	Title    string `json:"title"`
	Outcome  string `json:"outcome"`
	Cause    string `json:"cause,omitempty"`
	Attempts int    `json:"attempts"`
	// Question is set for one that waits for an answer.
	Question string `json:"-"`
	// These are as in Basis, for an item that the loop did.
	Verdict loop.Verdict `json:"verdict"`
	ShownBy []string     `json:"shownBy"`
	Why     string       `json:"-"`
}

// ViewOf is the loop as people and programs see it, but for its queue and approvals, which need files.
func ViewOf(s loop.State, resume string) View {
	basis := s.Verdicts().OfLoop()
	view := View{
		Active: s.Status.Active(), Status: s.Status, Reason: s.Reason, Verified: basis.Verdict == loop.Verified,
		Verdict: basis.Verdict, ShownBy: append([]string{}, basis.ShownBy...), Assurance: s.Verdicts().Assurance(),
		Reviewed: s.Reviewed, Doubts: loop.DoubtTexts(s.Doubts), ReviewUsed: s.Meter.Review,
		Iteration: s.Pass, MaxIterations: s.Limit.Max,
		Prompt: s.Terms.Task, Promise: s.Terms.Promise, SessionID: s.Owner.Session,
	}
	if s.Status == loop.None {
		return view
	}
	view.ID, view.File, view.StartedAt = s.ID, s.Terms.TaskFile, s.Clock.Started
	if s.Status.Active() {
		view.Workers = s.Workers
	}
	view.Branch, view.Base, view.LoopFlag = s.Terms.Branch, s.Branch.Base, s.Words().LoopFlag
	view.Goal, view.Earlier, view.OfTask = s.Branch.Goal, s.Verdicts().EarlierWork(), s.Verdicts().OfTask()
	view.Host, view.Runner = s.Owner.Host, s.Owner.Runner
	view.NextStep, view.advice = nextStep(s, resume), advice(s, resume)
	view.Used, view.Left = s.Allowance().Used(), s.Allowance().Left()
	view.Checks, view.Criteria = s.Progress.Checks, s.Progress.Criteria
	view.Denied, view.Warnings = s.Denied, s.Words().ForUser(s.StandingNotices()...)
	for _, accepted := range s.Notices.Of(loop.DoubtAccepted) {
		view.Accepted = append(view.Accepted, accepted.Detail)
	}
	view.Questions, view.Messages, view.Undelivered = s.Questions(), s.Talk.Messages, len(s.Talk.Undelivered())
	if terms, scores := s.Terms.Score, s.Progress.Scores; terms != nil {
		view.Score = &ScoreView{scores.Current, scores.Best, scores.Baseline, terms.Target, terms.Minimize}
	}
	return view
}

// BoardView sums a board up. Excused items count as residual, as they do before a start.
func BoardView(b loop.Board) QueueView {
	view := QueueView{Total: len(b), Done: len(b.IDs(loop.Done)), Pending: len(b.IDs(loop.Pending))}
	view.Residual, view.Failed = view.Total-view.Done-view.Pending, b.IDs(loop.Residual)
	if next := b.Next(); next != nil {
		view.Current = &next.ID
	}
	for _, e := range b {
		if e.Vanished && e.Standing == loop.Pending {
			e.Why = "gone from the source"
		}
		outcome := string(e.Standing)
		if e.Claimed {
			outcome, e.Why = "claimed", "marked, but not judged yet"
			view.Done, view.Claimed = view.Done-1, view.Claimed+1
		}
		view.Items = append(view.Items, ItemView{
			Key: e.Key, ID: e.ID, Title: e.Title, Outcome: outcome, Cause: e.Why, Attempts: e.Attempts,
			ShownBy: []string{}, Question: e.Question,
		})
	}
	view.Percent = 100 * view.Done / max(view.Total, 1)
	return view
}

// QueueViewOf sums a loop's queue up, with the item in hand as the current one. queue is as for BoardOr.
func QueueViewOf(s loop.State, queue *loop.Queue) QueueView {
	board, records := s.Work.BoardOr(queue), s.Work.Places()
	view := BoardView(board)
	if inHand := s.Work.InHandOn(board); inHand != nil {
		view.Current = &inHand.ID
	}
	for i := range view.Items {
		item := &view.Items[i]
		if at, known := records[item.Key]; known {
			basis := s.Verdicts().OfItem(s.Work.Items[at])
			item.Verdict, item.ShownBy, item.Why = basis.Verdict, append(item.ShownBy, basis.ShownBy...), basis.Why
		}
	}
	return view
}
