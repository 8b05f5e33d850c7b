package history

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/project"
	"ralph-loop/internal/report"
)

// Work gathers what a report says of the loop's files and commits, and of each item.
func (h *History) Work() report.Work {
	commits := h.branchCommits()
	diff, err := h.loopDiff()
	work := report.Work{Changes: h.changes(diff, err, h.Journal, commits), Undone: h.State.Progress.Undone}
	var left []string
	if h.State.Terms.Branch != "" && h.Repo != nil {
		left = h.Repo.NotOnBranch(h.State)
		work.Unchecked = loop.Without(h.Repo.ChangedSinceChecked(h.State), h.planAndNotes())
		work.Others = h.othersCommits(commits)
	} else if h.Repo != nil && len(commits) > 0 {
		left, _ = h.Repo.Dirty()
	}
	slices.Sort(left)
	for _, file := range work.Files {
		if _, isLeft := slices.BinarySearch(left, file.Path); isLeft {
			work.Uncommitted = append(work.Uncommitted, file.Path)
		}
	}
	changesOf := func(history loop.ItemHistory, what string) report.Changes {
		if len(history.Kept) == 0 {
			return report.Changes{}
		}
		// A commit that was reworded or dropped later is no part of the result.
		own := onBranch(h.commits(RouteOf(history.Kept)), commits)
		diff, err := h.workDiff(history, what)
		return h.changes(diff, err, history.Kept, own)
	}
	for _, view := range report.QueueViewOf(h.State, h.queue).Items {
		key := view.Key
		history := h.Items[key]
		item := report.Item{
			ItemView: view, Changes: changesOf(history, view.ID), Passes: history.Passes,
			Spent: history.Spent, Accepted: history.Accepted, With: h.State.Work.IDs(history.With),
		}
		if view.Outcome != string(loop.Done) && len(history.Kept) == 0 {
			item.Tried, item.Branch = h.tried(history.Passes, view.ID)
		}
		for _, doubt := range h.State.Doubts {
			if slices.Contains(doubt.Items, key) {
				item.Doubts = append(item.Doubts, doubt.Text)
			}
		}
		work.Items = append(work.Items, item)
	}
	if len(work.Items)+len(h.State.Branch.Earlier.Stories) > 0 {
		work.Rest = changesOf(h.Items[""], "the other passes")
	}
	return work
}

// tried returns the last work on an item that has none in the files, and the branch that still has it, if any.
func (h *History) tried(passes []int, id string) (_ report.Changes, branch string) {
	var records []loop.Record
	for _, record := range h.Journal {
		if !slices.Contains(passes, record.Pass) || record.FileCount == 0 && record.KeptOn == "" {
			continue
		}
		if last := len(records) - 1; last >= 0 && (records[last].Rejected || records[last].RolledBack || branch != "") {
			// The pass started afresh.
			records = nil
		}
		records, branch = append(records, record), record.KeptOn
	}
	if len(records) == 0 {
		return report.Changes{}, ""
	}
	if branch != "" && (h.Repo == nil || !h.Repo.HasBranch(branch)) {
		branch = ""
	}
	diff, err := h.workDiff(loop.ItemHistory{Kept: records}, id)
	return h.changes(diff, err, records, nil), branch
}

// changes falls back on the files that the records name, if there is no diff.
func (h *History) changes(diff Diff, err error, records []loop.Record, commits []report.Commit) report.Changes {
	c := report.Changes{Commits: commits}
	add := func(change loop.Change, from, patch string) {
		doubted := slices.ContainsFunc(h.State.Doubts, func(d loop.Doubt) bool {
			return slices.Contains(d.Files, change.Path) || slices.Contains(d.Files, from)
		})
		changedTest := doubted || change.Kind != "added" && project.LooksLikeTest(cmp.Or(from, change.Path))
		if slices.Contains(h.State.Credentials.Waiting().InFiles(), change.Path) {
			patch = ""
		}
		file := report.NewFile(change, patch, changedTest)
		file.From = from
		c.Files = append(c.Files, file)
	}
	if err == nil {
		files, filesErr := diff.Files()
		for _, file := range files {
			add(file.Change, file.From, file.Patch)
		}
		c.Note, err = strings.Join(diff.Notes, "; "), filesErr
	}
	if err == nil {
		return c
	}
	c.Note = "there is no diff: " + firstLine(err)
	seen := map[string]bool{}
	for _, name := range h.planAndNotes() {
		seen[name] = true
	}
	for _, record := range records {
		for _, change := range record.Files {
			if !seen[change.Path] && !record.RolledBack && !record.Rejected {
				seen[change.Path] = true
				add(change, "", "")
			}
		}
	}
	return c
}
