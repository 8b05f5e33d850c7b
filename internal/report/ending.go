package report

import (
	"math"
	"strconv"
	"strings"
	"time"

	"ralph-loop/internal/loop"
)

// Ending tells the user that the loop has paused or ended: its status, the passes and time used, why,
// and what to do next. resume is what the user types to go on, and more are notices about this stop alone.
func Ending(s loop.State, resume string, more ...loop.Notice) string {
	passes := loop.Count(s.Pass, "pass")
	if s.Limit.Max > 0 {
		passes = strconv.Itoa(s.Pass) + " of " + loop.Count(s.Limit.Max, "pass")
	}
	text := "ralph-loop: " + s.Status.Label() + " after " + passes + ", in " + loop.ShortDuration(s.Clock.Elapsed) +
		": " + loop.Sentence(s.Reason)
	reasonSaysIt := s.Held != nil && len(s.Doubts) > 0 && s.Terms.Queue == nil
	if assurance := s.Verdicts().Assurance(); assurance != "" && s.Status != loop.Paused && !reasonSaysIt {
		text += " " + assurance
	}
	for _, doubt := range s.Doubts {
		text += "\nDoubt: " + loop.Sentence(doubt.Text)
	}
	for _, question := range s.Questions() {
		text += "\nQuestion: " + question
	}
	for _, warning := range s.Words().ForUser(s.StandingNotices().With(more...)...) {
		text += "\nWarning: " + loop.Sentence(warning)
	}
	if s.Status != loop.Complete {
		for _, criterion := range s.Progress.Criteria {
			if !criterion.Met {
				text += "\nNot met: " + criterion.Name + ": " + loop.Sentence(criterion.Blocker)
			}
		}
	}
	if len(s.Denied) > 0 {
		text += "\nDenied in the loop, for you to run once: " + loop.List(s.Denied)
	}
	return text + "\nNext: " + nextStep(s, resume)
}

// nextStep is what the user can do now, with where to read more of an ending.
func nextStep(s loop.State, resume string) string {
	step := advice(s, resume)
	if step == "" || s.Status == loop.Paused || s.Status == loop.Cancelled || s.Held != nil || s.AwaitsAnswer() {
		return step
	}
	return strings.TrimSuffix(step, ".") + "; " + s.Words().Command("report") + " has the record."
}

func advice(s loop.State, resume string) string {
	_, flag := s.Allowance().Spent()
	allow := s.Words().Command("allow")
	switch {
	case s.Status.Active():
		return ""
	case s.Held != nil:
		return allow + " shows why, and completes the loop if you accept that; " +
			resume + " goes on with it."
	case s.Status == loop.Complete && len(s.Doubts) > 0:
		return "look into each doubt."
	case s.Status == loop.Complete && s.Verdicts().OfLoop().Verdict == loop.Verified:
		return "review the changes."
	case s.Status == loop.Complete && s.Checks().Any():
		return "check yourself what the checks do not show."
	case s.Status == loop.Complete:
		return "check the work yourself; --verify CMD makes a loop check it for you."
	case flag != "":
		return resume + " " + flag + " " + doubled(s, flag) + " allows as much again."
	case s.Cause == loop.RateLimited && !s.Owner.Runner:
		return resume + " carries on with the same count; " +
			"`ralph-loop run --resume` does too, and waits for the limit to lift."
	case s.Status == loop.Paused, s.Status == loop.Cancelled:
		return resume + " carries on with the same count."
	case s.Status == loop.SafetyStop:
		return "restore the files, or accept them with " + allow + "; then " + resume + "."
	case s.Status == loop.PlateauStop:
		return "give the agent a new lead; then " + resume + "."
	case s.AwaitsAnswer() && len(s.Work.OpenQuestions()) > 1:
		return "answer each with " + s.Words().Command(`tell --item ID "your answer"`) + "; then " + resume + "."
	case s.AwaitsAnswer():
		return "answer with " + resume + ` "your answer"; if you clear what blocks it, no answer is needed.`
	}
	return "clear what blocks it; then " + resume + "."
}

// longSilence is more than a live owner goes without a stop or a tool call.
const longSilence = time.Hour

// Silence is the next step for an active loop whose owner may be gone, and otherwise empty.
func Silence(s loop.State, now time.Time, resume string) string {
	quiet := s.Quiet(now)
	switch {
	case !s.Status.Active() || quiet < longSilence:
		return ""
	case s.Owner.Runner:
		return "`ralph-loop run` has been silent for " + loop.ShortDuration(quiet) + ", and may be suspended. " +
			"Look at its terminal, or end it with " + s.Words().Command("cancel") + "."
	}
	return "its session has been silent for " + loop.ShortDuration(quiet) + ", and may be gone or waiting for you. " +
		"If it is gone, " + resume + " carries on in another, and `ralph-loop cancel` ends the loop."
}

// Progressing is the one line that the user sees between two passes.
func Progressing(o loop.Outcome) string {
	parts := []string{"ralph-loop: pass " + o.State.Allowance().PassLabel()}
	switch {
	case o.Restore:
		parts = append(parts, "the last pass was rolled back")
	case o.Refused:
		parts = append(parts, "promise refused: "+o.Record.Reason)
	case len(o.State.Progress.Failures) > 0:
		parts = append(parts, o.State.Progress.Failures[0].Problem())
	case o.Record.Score != "":
		parts = append(parts, "score "+o.Record.Score)
	case len(o.Record.Checks) > 0:
		parts = append(parts, "checks pass")
	}
	if len(o.Settled) > 0 {
		parts = append(parts, loop.List(o.Settled)+" done")
	}
	if len(o.Settled) == 1 && o.Record.Verdict == loop.Verified && len(o.Record.Doubts) == 0 {
		parts = append(parts, o.Record.Why)
	}
	return strings.Join(append(parts, o.Record.Warnings...), "; ")
}

// doubled is a value for the flag of a limit that is used up, so that the command can be pasted.
func doubled(s loop.State, flag string) string {
	used := s.Allowance().Used()
	switch flag {
	case "--max-time":
		return loop.ShortDuration(2 * max(s.Clock.Elapsed, time.Second))
	case "--max-tokens":
		return strconv.FormatInt(2*used.Tokens, 10)
	case "--max-cost":
		return strconv.FormatFloat(math.Ceil(200*used.Cost)/100, 'f', 2, 64)
	case "--max-tool-calls":
		return strconv.FormatInt(2*used.ToolCalls, 10)
	}
	return strconv.Itoa(2 * s.Pass)
}
