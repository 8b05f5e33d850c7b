package report

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// The room, in bytes, for the table of items and for each of the seven lists. With the opening lines, that is well
// within GitHub's 65,536 characters.
const (
	roomForItems = 24_000
	roomForList  = 4_500
	longestSaid  = 300
)

// pullRequest is a description being written. Its text comes in only through said.
type pullRequest struct {
	markdown
	hidePaths func(string) string
}

// PullRequest is the text of a pull request for a loop's work. hidePaths takes the machine's folders out of a text.
func PullRequest(view loop.View, records []loop.Record, work Work, hidePaths func(string) string) string {
	pr := pullRequest{hidePaths: hidePaths}
	if task := pr.said(taskOf(view)); task != "" {
		pr.block("**Task:** " + task)
	}
	pr.block(joined(" ", "**"+pr.said(verdict(view))+".**", pr.said(capitalized(loop.Sentence(view.Reason))),
		view.Assurance))
	if len(records) > 0 && len(work.Items) == 0 {
		if summary := pr.said(records[len(records)-1].Summary); summary != "" {
			pr.block("**The agent's summary:** " + summary)
		}
	}
	if len(work.Uncommitted) > 0 {
		pr.block("**The commits are not all of the work.** The loop's result includes changes that were left " +
			"uncommitted: " + pr.said(loop.List(work.Uncommitted)) + ".")
	}
	pr.bullets("Doubts", view.Doubts)
	pr.bullets("Doubts that the author accepted", view.Accepted)
	pr.bullets("Changed tests", work.changedTestLines())
	pr.items(work.Items)
	pr.bullets("Not done", notDone(view, work))
	pr.bullets("The reviewer's findings", openFindings(records))
	var checks, commits []string
	for _, check := range view.Checks {
		checks = append(checks, inBackticks(hidePaths(check.Command))+": "+checkResult(check))
	}
	pr.bullets("Checks", checks)
	for _, commit := range work.Commits {
		commits = append(commits, commit.ID+" "+commit.Subject)
	}
	pr.bullets("Commits", commits)
	pr.block("Made with ralph-loop: " + pr.said(joined("; ", work.size(), prefixed("score ", scoreText(view.Score)),
		loop.Count(view.Iteration, "pass"), strings.Join(Spending(view.Used), ", "))) + ".")
	return pr.String()
}

// said is any text as one bounded line, in which nothing is markup and GitHub finds nothing to link.
func (pr *pullRequest) said(words string) string {
	return markdownText(unlinked(text.OneLine(pr.hidePaths(oneLine(words)), longestSaid)))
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

func (pr *pullRequest) bullets(heading string, texts []string) {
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
	pr.block("## " + heading)
	pr.block(strings.Join(lines, "\n"))
}

// items has those that the loop finished.
func (pr *pullRequest) items(items []Item) {
	var rows [][]string
	var lines []string
	for _, item := range items {
		if item.Outcome != string(loop.Done) || len(item.Passes) == 0 {
			continue
		}
		basis, _ := item.basis()
		row := []string{placeOrID(item), item.Title, item.commitIDs(), item.size(), item.time(), item.spend(), basis}
		for i, cell := range row {
			row[i] = pr.said(cell)
		}
		rows = append(rows, row)
		lines = append(lines, "| "+strings.ReplaceAll(strings.Join(row, " |"), "|", `\|`)+" |")
	}
	shown := fitting(lines, roomForItems)
	pr.table("## Items", []string{"Item", "Title", "Commit", "Files", "Time", "Spend", "Rests on"}, rows[:shown])
	if shown < len(rows) {
		pr.block("And " + loop.Count(len(rows)-shown, "more item") + ".")
	}
}

// placeOrID drops the # of an item's place in its list, which would read as the number of an issue.
func placeOrID(item Item) string { return strings.TrimPrefix(item.ID, "#") }

func notDone(view loop.View, work Work) (lines []string) {
	for _, item := range work.Items {
		if item.Outcome != string(loop.Done) {
			lines = append(lines, placeOrID(item)+": "+item.Title+inBrackets(joined(": ", item.Outcome, item.Cause)))
		}
	}
	for _, criterion := range view.Criteria {
		if !criterion.Met {
			lines = append(lines, joined(": ", criterion.Name, criterion.Blocker))
		}
	}
	return lines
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
