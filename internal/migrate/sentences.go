package migrate

import (
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Sentences gives a loop, decoded from a record of format 1, the kinds and causes that the record has only as words.
// It touches no file, so it also serves a loop that is only shown: an archived one, or one that is not converted yet.
func Sentences(record []byte, s *loop.State) {
	stored := gjson.ParseBytes(record)
	for _, warning := range stored.Get("warnings").Array() {
		s.Notices = append(s.Notices, noticeOf(warning.Str))
	}
	s.Feedback = told(stored.Get("feedback").Value())
	s.Cause = causeOf(s.Status, s.Reason)
	for i, item := range s.Work.Items {
		if question, blocked := strings.CutPrefix(item.Residual, "blocked: "); blocked {
			s.Work.Items[i].Question = question
		}
	}
}

func (c *conversion) say(warning string) { c.Notify(loop.Notice{Kind: loop.Said, Detail: warning}) }

var deletedWarning = text.Pattern("(?s)^(.*?) deleted (.*); `ralph-loop rollback ([^ `]+)[^`]*` brings that back$")

// noticeOf knows the kinds that a rule asks for. Any other warning stays a sentence.
func noticeOf(warning string) loop.Notice {
	if doubt, accepted := strings.CutPrefix(warning, "you accepted that "); accepted {
		return loop.Notice{Kind: loop.DoubtAccepted, Detail: doubt}
	}
	if parts := deletedWarning().FindStringSubmatch(warning); parts != nil {
		return loop.Notice{Kind: loop.Deleted, Detail: parts[1], Files: strings.Split(parts[2], ", "), Undo: parts[3]}
	}
	return loop.Notice{Kind: loop.Said, Detail: warning}
}

func told(feedback any) (notices loop.Notices) {
	lines, _ := feedback.([]any)
	for _, line := range lines {
		notices = append(notices, loop.Notice{Kind: loop.Told, Detail: textOf(line)})
	}
	return notices
}

// causeOf knows the causes that a rule asks for.
func causeOf(status loop.Status, reason string) loop.Cause {
	switch {
	case reason == "its state file was deleted":
		return loop.FileDeleted
	case reason == "it was complete, and then its files were rolled back":
		return loop.Undone
	case status == loop.Paused && strings.Contains(reason, "rate limit"):
		return loop.RateLimited
	}
	return ""
}
