package report

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Stories are the pieces of work on a loop's branch, those of earlier loops first.
func Stories(view View, records []loop.Record, work Work) []loop.Story {
	stories := slices.Clone(view.Earlier.Stories)
	if len(work.Items) == 0 {
		return append(stories, storyOfTask(view, records, work))
	}
	for _, item := range work.Items {
		story := loop.Story{
			Key: item.Key, ID: item.ID, Title: item.Title, Commits: item.Commits,
			Basis: loop.Basis{Verdict: item.Verdict, ShownBy: item.ShownBy, Why: item.Why},
		}
		switch {
		case item.Question != "":
			story.Undone = "it waits for an answer: " + item.Question
		case item.Outcome != string(loop.Done):
			story.Undone = cmp.Or(item.Cause, item.Outcome)
		case len(item.Passes) == 0:
			continue
		case item.Accepted != nil:
			story.Summary = item.Accepted.Summary
			story.Reviewed = item.Accepted.Review != nil && item.Accepted.Review.Result == loop.Passed
		}
		stories = append(stories, story)
	}
	return stories
}

func storyOfTask(view View, records []loop.Record, work Work) loop.Story {
	title, _, _ := strings.Cut(strings.TrimLeft(cmp.Or(view.Prompt, view.File), "# \r\n"), "\n")
	story := loop.Story{
		Title: strings.TrimSuffix(text.OneLine(title, longestSaid), "."), Basis: view.OfTask, Reviewed: view.Reviewed,
		Commits: slices.Clone(work.Commits),
	}
	for _, other := range work.Others {
		story.Commits = slices.DeleteFunc(story.Commits, func(c Commit) bool { return c == other.Commits[0] })
	}
	if len(view.Earlier.Stories) > 0 {
		story.Commits = work.Rest.Commits
	}
	if story.Verdict == "" {
		story.Undone = "unfinished"
	}
	if len(records) > 0 {
		story.Summary = records[len(records)-1].Summary
	}
	return story
}
