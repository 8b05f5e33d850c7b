package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// The room, in bytes, for the stories and for each of the eight lists. With the opening lines, that is well within
// GitHub's 65,536 characters.
const (
	roomForStories = 24_000
	roomForList    = 4_000
	longestSaid    = 300
	longestText    = 1_500
)

// pullRequest is a description being written. Its text comes in only through said.
type pullRequest struct {
	markdown
	hidePaths func(string) string
}

// PullRequest is the text of a pull request for a loop's work. hidePaths takes the machine's folders out of a text.
func PullRequest(view View, records []loop.Record, work Work, hidePaths func(string) string) string {
	pr := pullRequest{hidePaths: hidePaths}
	stories := Stories(view, records, work)
	if goal := pr.paragraphs(cmp.Or(view.Goal, taskOf(view))); goal != "" {
		pr.block(goal)
	}
	pr.outcome(view, work, stories)
	pr.needsALook(view, records, work, stories)
	pr.stories(stories)
	var checks, commits []string
	for _, commit := range work.Commits {
		tells := func(story loop.Story) bool { return slices.ContainsFunc(story.Commits, commit.SameMessage) }
		if !slices.ContainsFunc(stories, tells) {
			commits = append(commits, commit.ID+" "+joined(": ", commit.Subject, commit.Body))
		}
	}
	pr.bullets("## Other commits", commits)
	for _, check := range view.Checks {
		checks = append(checks, inBackticks(hidePaths(check.Command))+": "+checkResult(check))
	}
	pr.bullets("## Checks", checks)
	made := "Made with ralph-loop: "
	if len(view.Earlier.Stories) > 0 {
		made = "Made with ralph-loop. The last of several loops: "
	}
	pr.block(made + pr.said(joined("; ", work.size(), prefixed("score ", scoreText(view.Score)),
		loop.Count(view.Iteration, "pass"), strings.Join(Spending(view.Used), ", "))) + ".")
	return pr.String()
}

// outcome is for a colleague, whom a loop that waits for its user does not need.
func (pr *pullRequest) outcome(view View, work Work, stories []loop.Story) {
	headline, reason := verdict(view), ""
	isDone := !view.Active && !slices.ContainsFunc(stories, func(story loop.Story) bool { return story.Undone != "" })
	switch {
	case !isDone && view.Status == loop.Complete:
		headline = "Done in part"
	case isDone && len(view.Doubts) > 0:
		headline = "Done, with " + loop.Count(len(view.Doubts), "doubt")
	case view.Status != loop.Complete && (isDone || view.Queue == nil):
		reason = capitalized(loop.Sentence(view.Reason))
	}
	assurance := strings.Replace(view.Assurance, "Verified: for each", "For each", 1)
	if len(work.Unchecked) > 0 {
		reason = "No check has run since commits changed " + loop.List(work.Unchecked) + "."
		headline, assurance = "Changed since it was checked", ""
	}
	pr.block(joined(" ", "**"+pr.said(headline)+".**", pr.said(reason), pr.said(assurance)))
}

func (pr *pullRequest) needsALook(view View, records []loop.Record, work Work, stories []loop.Story) {
	var undone, unshown []string
	for _, story := range stories {
		if story.Undone != "" {
			undone = append(undone, heading(story)+inBrackets(story.Undone))
		} else if story.Verdict != loop.Verified && story.Verdict != loop.Doubted && len(stories) > 1 {
			unshown = append(unshown, heading(story))
		}
	}
	for _, criterion := range view.Criteria {
		if !criterion.Met {
			undone = append(undone, joined(": ", criterion.Name, criterion.Blocker))
		}
	}
	look, tests := pullRequest{hidePaths: pr.hidePaths}, work.ChangedTestLines()
	if len(work.Uncommitted) > 0 {
		look.block("**The commits are not all of the work.** The loop's result includes changes that were left " +
			"uncommitted: " + pr.said(loop.List(work.Uncommitted)) + ".")
	}
	look.bullets("### Doubts", view.Doubts)
	look.bullets("### Doubts that the author accepted", view.Accepted)
	look.bullets("### Not done", undone)
	look.bullets("### Changed tests", append(loop.Without(view.Earlier.ChangedTests, tests), tests...))
	look.bullets("### Not shown by any check", unshown)
	look.bullets("### The reviewer's findings", openFindings(records))
	if look.Len() > 0 {
		pr.block("## Needs a look")
		pr.block(strings.TrimSpace(look.String()))
	}
}

// stories tells those that have work on the branch: in full or, if that does not fit, without their commits' bodies.
func (pr *pullRequest) stories(all []loop.Story) {
	var full, short []string
	for _, story := range all {
		if story.Undone == "" || len(story.Commits) > 0 || story.Summary != "" {
			full, short = append(full, pr.story(story, true)), append(short, pr.story(story, false))
		}
	}
	if len(full) == 0 {
		return
	}
	if fitting(full, roomForStories) < len(full) {
		full = short[:fitting(short, roomForStories)]
	}
	pr.block("## What changed")
	pr.WriteString(strings.Join(full, ""))
	if left := len(short) - len(full); left > 0 {
		pr.block("And " + loop.Count(left, "more item") + ".")
	}
}

func (pr *pullRequest) story(story loop.Story, withBodies bool) string {
	const mostCommits = 10
	parts := []string{"### " + pr.said(heading(story))}
	if len(story.Commits) == 0 {
		parts = append(parts, prefixed("**The agent's summary:** ", pr.said(story.Summary)))
	}
	for _, commit := range story.Commits[:min(len(story.Commits), mostCommits)] {
		parts = append(parts, commit.ID+" "+pr.said(commit.Subject))
		if withBodies {
			parts = append(parts, pr.paragraphs(commit.Body))
		}
	}
	if more := len(story.Commits) - mostCommits; more > 0 {
		parts = append(parts, "And "+loop.Count(more, "more commit")+".")
	}
	shown := story.Sentence()
	if story.Undone != "" {
		shown = "Not finished."
	} else if story.Reviewed {
		shown += " A reviewer passed it."
	}
	return "\n" + joined("\n\n", append(parts, prefixed("> ", pr.said(shown)))...) + "\n"
}

// heading drops the # of an item's place in its list, which would read as the number of an issue.
func heading(story loop.Story) string {
	if story.ID == story.Title {
		return story.ID
	}
	return joined(": ", strings.TrimPrefix(story.ID, "#"), story.Title)
}

// said is any text as one bounded line, in which nothing is markup and GitHub finds nothing to link.
func (pr *pullRequest) said(words string) string { return pr.line(words, longestSaid) }

func (pr *pullRequest) line(words string, longest int) string {
	return markdownText(unlinked(text.OneLine(pr.hidePaths(oneLine(words)), longest)))
}

// paragraphs is said for a longer text, whose paragraphs and bullets stay.
func (pr *pullRequest) paragraphs(words string) string {
	var parts []string
	room := longestText
	words = strings.NewReplacer("\r", "", "\n- ", "\n\n- ", "\n* ", "\n\n- ").Replace(words)
	for paragraph := range strings.SplitSeq(words, "\n\n") {
		if room <= 0 {
			break
		}
		item, isBullet := strings.CutPrefix(strings.TrimSpace(paragraph), "- ")
		part := pr.line(item, room)
		if room -= len(part) + len("\n\n- "); isBullet {
			part = prefixed("- ", part)
		}
		parts = append(parts, part)
	}
	return joined("\n\n", parts...)
}

// unlinked puts a zero-width space into each mention, reference and address. An escape would not do: GitHub looks
// for those after rendering, and a squash merge makes a commit message of the plain text.
func unlinked(line string) string {
	var out strings.Builder
	for at, r := range line {
		before := strings.ToLower(line[max(at-len("/issues/"), 0):at])
		after := func(starts ...string) bool {
			return slices.ContainsFunc(starts, func(start string) bool { return strings.HasSuffix(before, start) })
		}
		if r != ' ' && after("@", "www.") || r == '/' && after(":") ||
			unicode.IsDigit(r) && after("#", "gh-", "/issues/", "/pull/") {
			out.WriteRune('\u200b')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// fitting counts how many of the first lines fit in some room.
func fitting(lines []string, room int) int {
	for i, line := range lines {
		if room -= len(line) + len("\n"); room < 0 {
			return i
		}
	}
	return len(lines)
}

func (pr *pullRequest) bullets(title string, texts []string) {
	if len(texts) == 0 {
		return
	}
	lines := make([]string, len(texts))
	for i, words := range texts {
		lines[i] = "- " + pr.said(words)
	}
	if lines = lines[:fitting(lines, roomForList)]; len(lines) < len(texts) {
		lines = append(lines, "- and "+strconv.Itoa(len(texts)-len(lines))+" more")
	}
	pr.block(title)
	pr.block(strings.Join(lines, "\n"))
}

// openFindings are those of the latest review. One that passed has none.
func openFindings(records []loop.Record) (lines []string) {
	for _, record := range slices.Backward(records) {
		if record.Review != nil {
			for _, finding := range record.Review.Findings {
				lines = append(lines, finding.String())
			}
			break
		}
	}
	return lines
}
