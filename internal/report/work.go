package report

import (
	"fmt"
	"strings"

	"ralph-loop/internal/loop"
)

// Work is what a loop did to the project: in all, for each item, and in the passes that had no item.
type Work struct {
	Changes
	Items []Item
	Rest  Changes
	// Others has each commit on its branch that no loop made.
	Others []Changes
	// Uncommitted lists the files whose changes the loop's branch lacks, and Unchecked those that the branch
	// has changed since the last pass.
	Uncommitted, Unchecked []string
	// Undone lists the passes whose work the user has rolled back.
	Undone []int
}

// Changes are some passes' commits and files. Note says why the files have no diffs, or where those came from.
type Changes struct {
	Commits []Commit
	Files   []File
	Note    string
}

// Commit has an abbreviated id.
type Commit = loop.StoryCommit

// File is one changed file, with its part of a unified diff if there is one.
type File struct {
	loop.Change
	// From is the old name of a file that was renamed.
	From, Patch    string
	Added, Removed int
	// ChangedTest means that it is a test, or another file of the checks, that was there before.
	ChangedTest bool
}

// NewFile counts a patch's lines.
func NewFile(change loop.Change, patch string, changedTest bool) File {
	file := File{Change: change, Patch: patch, ChangedTest: changedTest}
	for kind := range diffLines(patch) {
		switch kind {
		case addedLine:
			file.Added++
		case removedLine:
			file.Removed++
		}
	}
	return file
}

// Item is one of the queue's, with all that the loop did for it.
type Item struct {
	ItemView
	Changes
	Passes []int
	Spent  loop.Spend
	// Accepted is the pass that finished it, and With has the ids of the other items that this pass finished.
	Accepted *loop.Record
	With     []string
	Doubts   []string
	// Tried is the work on an item that has none in the files, and Branch where git still has it.
	Tried  Changes
	Branch string
}

// size is how much changed, such as "2 files, +10 −3".
func (c Changes) size() string {
	if len(c.Files) == 0 {
		return ""
	}
	var sum File
	for _, file := range c.Files {
		sum.Added, sum.Removed = sum.Added+file.Added, sum.Removed+file.Removed
	}
	return joined(", ", loop.Count(len(c.Files), "file"), sum.size())
}

func (f File) size() string {
	if f.Added+f.Removed == 0 {
		return ""
	}
	return fmt.Sprintf("+%d −%d", f.Added, f.Removed)
}

func (c Changes) commitIDs() string {
	var ids []string
	for _, commit := range c.Commits {
		ids = append(ids, commit.ID)
	}
	return loop.List(ids)
}

func (c Changes) paths() string {
	var names []string
	for _, file := range c.Files {
		names = append(names, file.Path)
	}
	return loop.List(names)
}

func (item Item) time() string {
	if len(item.Passes) == 0 {
		return ""
	}
	return seconds(item.Spent.Seconds)
}

// spend leaves out the time, which has a place of its own.
func (item Item) spend() string {
	var parts []string
	for _, m := range measures() {
		if amount := m.of(item.Spent); amount > 0 && (m.key == "tokens" || m.key == "cost") {
			parts = append(parts, m.format(amount)+m.unit)
		}
	}
	return strings.Join(parts, ", ")
}

// basis says what stands behind a done item, and how much that is worth.
func (item Item) basis() (string, tone) {
	switch {
	case item.Outcome != string(loop.Done):
		return "", plain
	case len(item.Passes) == 0:
		return "not done by this loop", plain
	case item.Accepted == nil:
		return "its mark in the plan", caution
	}
	var parts []string
	t := caution
	switch item.Verdict {
	case loop.Verified:
		parts, t = []string{"verified: " + item.Why}, good
	case loop.Doubted:
		parts = []string{loop.Count(len(item.Doubts), "doubt")}
	case loop.ChecksPass:
		parts = []string{joined(": ", "checks pass, but do not show it", item.Why)}
	default:
		parts = []string{joined(": ", "not checked", item.Why)}
	}
	if review := item.Accepted.Review; review != nil && review.Result == loop.Passed {
		parts = append(parts, "a reviewer passed it")
	}
	return strings.Join(parts, "; "), t
}

// sharing warns that an item's files and commits are another's too.
func (item Item) sharing() string {
	return prefixed("finished in one pass with ", loop.List(item.With))
}

// changedTest is such a file with the id of the item that changed it, if any.
type changedTest struct {
	File
	item string
}

// changedTests goes item by item, since a test that one item added and the next one weakened is new to the loop.
func (w Work) changedTests() (tests []changedTest) {
	add := func(id string, changes Changes) {
		for _, file := range changes.Files {
			if file.ChangedTest {
				tests = append(tests, changedTest{file, id})
			}
		}
	}
	for _, item := range w.Items {
		add(item.ID, item.Changes)
	}
	add("", w.outsideItems())
	for _, commit := range w.Others {
		add("commit "+commit.commitIDs(), commit)
	}
	return tests
}

func (w Work) outsideItems() Changes {
	if len(w.Items) == 0 {
		return w.Changes
	}
	return w.Rest
}

// ChangedTestLines has a line for each changed test.
func (w Work) ChangedTestLines() (lines []string) {
	for _, test := range w.changedTests() {
		about := joined(", ", test.Kind+prefixed(" from ", test.From)+prefixed(" for ", test.item), test.size())
		lines = append(lines, inBackticks(test.Path)+inBrackets(about))
	}
	return lines
}
