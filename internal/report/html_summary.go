package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/loop"
)

// summary is the page's first screen.
type summary struct {
	Headline badge
	Goal     string
	Facts    []fact
	Next     []string
}

func newSummary(view View, records []loop.Record, work Work, now time.Time) summary {
	s := summary{
		Headline: badge{statusTone(view.Status), verdict(view)},
		Goal:     cmp.Or(view.Goal, taskOf(view)), Next: recommendation(view, records),
	}
	if s.Headline.Tone == good && !view.Verified {
		s.Headline.Tone = caution
	}
	if view.NextStep != "" {
		s.Next[0] = "Next: " + cmp.Or(view.advice, view.NextStep)
	}
	stories := Stories(view, records, work)
	var leftOut, checks []string
	for _, story := range stories {
		if story.Undone != "" && story.ID != "" && !view.Active {
			leftOut = append(leftOut, shorten(heading(story)))
		}
	}
	for _, check := range view.Checks {
		checks = append(checks, checkTone(check).mark()+" "+inBackticks(checkName(check))+" "+checkResult(check))
	}
	if view.Branch != "" {
		obstacle := mergeObstacle(view, records, work, stories)
		if obstacle == "" && len(leftOut) > 0 {
			s.Headline = badge{caution, "Can be merged, with " + loop.Count(len(leftOut), "item") + " left out"}
		}
		branch := inBackticks(view.Branch) + ", with " + loop.Count(len(work.Commits), "commit")
		advice := cmp.Or(prefixed("Not ready to merge: ", obstacle), "It can be merged")
		s.Facts = []fact{{"Branch", branch + ". " + advice + "."}}
	}
	s.Facts = append(s.Facts, nonEmpty(
		fact{"Checks now", strings.Join(checks, "; ")}, fact{"Score", scoreText(view.Score)},
		fact{"Result", view.Assurance}, fact{"Left out", loop.List(leftOut)},
		fact{"Loop", capitalized(loop.Sentence(joined(": ", position(view), view.Reason)))},
	)...)
	if view.Active || view.Status == loop.Paused || view.Status == loop.Cancelled {
		s.Facts = append(s.Facts, nonEmpty(
			fact{"In hand", currentItem(view.Queue)}, fact{"Workers", strings.Join(workerLines(view, now), "; ")},
			fact{"Owner", owner(view, now)}, fact{"As of", now.Format(timeAndZone)},
		)...)
	}
	return s
}

// mergeObstacle says what speaks against merging the loop's branch as the loop left it, or is empty.
func mergeObstacle(view View, records []loop.Record, work Work, stories []loop.Story) string {
	_, checks := countPassing(view.Checks)
	isHalfDone := func(story loop.Story) bool { return story.Undone != "" && len(story.Commits) > 0 }
	leaks := func(record loop.Record) bool {
		return len(record.Notices.Of(loop.SecretCommitted))+len(record.Notices.Of(loop.Swept)) > 0
	}
	switch {
	case view.Active:
		return "the loop is still at work"
	case len(work.Commits) == 0:
		return "there is nothing on it"
	case view.Status == loop.SafetyStop:
		return "the loop broke a safety rule"
	case slices.ContainsFunc(records, leaks):
		return "a commit has a secret, or changes of yours; see the warnings"
	case len(view.Doubts) > 0:
		return "it has " + loop.Count(len(view.Doubts), "open doubt")
	case len(work.Unchecked) > 0:
		return "no check has run since commits changed " + loop.List(work.Unchecked)
	case checks == plain:
		return "no check has run on it as it stands"
	case checks != good:
		return "not every check passes"
	case len(work.Uncommitted) > 0:
		return "the checks ran with changes that it lacks, to " + loop.List(work.Uncommitted)
	case slices.ContainsFunc(stories, isHalfDone):
		return "it has commits of unfinished work"
	}
	return ""
}
