package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/project"
	"ralph-loop/internal/report"
	"ralph-loop/state"
)

// Work gathers what a report says of the loop's files and commits, and of each item.
func (h *History) Work() report.Work {
	commits := h.commits(h.wholeRoute())
	diff, err := h.loopDiff()
	work := report.Work{Changes: h.changes(diff, err, h.Journal, commits), Undone: h.State.Progress.Undone}
	if h.State.Terms.Branch != "" && h.repo != nil {
		left := h.repo.NotOnBranch(h.State)
		work.Unchecked = without(h.repo.ChangedSinceChecked(h.State), planAndNotes(h.store.Root, h.State))
		for _, file := range work.Files {
			if _, isLeft := slices.BinarySearch(left, file.Path); isLeft {
				work.Uncommitted = append(work.Uncommitted, file.Path)
			}
		}
	}
	changesOf := func(history loop.ItemHistory, what string) report.Changes {
		if len(history.Kept) == 0 {
			return report.Changes{}
		}
		// A commit that was amended later is no part of the result.
		own := slices.DeleteFunc(h.commits(routeOf(history.Kept)), func(c string) bool {
			return !slices.Contains(commits, c)
		})
		diff, err := h.workDiff(history, what)
		return h.changes(diff, err, history.Kept, own)
	}
	for _, view := range h.State.QueueView(h.queue).Items {
		key := view.Key
		history := h.items[key]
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
		work.Rest = changesOf(h.items[""], "the other passes")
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
	if branch != "" && (h.repo == nil || !h.repo.HasBranch(branch)) {
		branch = ""
	}
	diff, err := h.workDiff(loop.ItemHistory{Kept: records}, id)
	return h.changes(diff, err, records, nil), branch
}

// changes falls back on the files that the records name, if there is no diff.
func (h *History) changes(diff Diff, err error, records []loop.Record, commits []string) (c report.Changes) {
	for _, line := range commits {
		id, message, _ := strings.Cut(line, " ")
		subject, body, _ := strings.Cut(message, "\n")
		c.Commits = append(c.Commits, report.Commit{ID: id, Subject: subject, Body: strings.TrimSpace(body)})
	}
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
	for _, name := range planAndNotes(h.store.Root, h.State) {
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

// HidePaths takes this machine's folders out of a text. A path in the project becomes relative, and of any other
// only the last name stays.
func (h *History) HidePaths(words string) string { return hidePaths(h.store, words) }

func hidePaths(store *state.Store, words string) string {
	const separator, ends = string(filepath.Separator), " \t\r\n\"'`=,;()<>[]{}|&"
	// These are matched whole, since their names may have spaces.
	home, _ := os.UserHomeDir()
	folders := [][2]string{{store.Root, "."}}
	if w := store.Worktree(); w != nil {
		folders = append(folders, [2]string{w.Project, "."})
	}
	folders = append(folders, [2]string{home, "~"})
	var out strings.Builder
	for words != "" {
		for _, folder := range folders {
			rest, found := strings.CutPrefix(words, folder[0])
			if !found {
				// On Windows, git and its sh write paths so.
				rest, found = strings.CutPrefix(words, filepath.ToSlash(folder[0]))
			}
			if found && len(folder[0]) > 1 && strings.IndexAny(rest+" ", ends+separator+"/:") == 0 {
				words = folder[1] + rest
			}
		}
		end := strings.IndexAny(words+" ", ends)
		out.WriteString(hidePath(words[:end]) + words[end:min(end+1, len(words))])
		words = words[min(end+1, len(words)):]
	}
	return out.String()
}

// hidePath tells a path from a route such as /api/users by whether its first folder exists.
func hidePath(word string) string {
	path := filepath.FromSlash(strings.TrimPrefix(word, "file://"))
	if flag := len("-I"); len(word) > flag && word[0] == '-' && filepath.IsAbs(word[flag:]) {
		return word[:flag] + hidePath(word[flag:])
	}
	if before, after, found := strings.Cut(word, ":"); found && !filepath.IsAbs(path) {
		return before + ":" + hidePath(after)
	}
	parts := strings.SplitAfterN(path, string(filepath.Separator), 3)
	if !filepath.IsAbs(path) || len(parts) < 3 || parts[1] == "/" || path == os.DevNull ||
		!disk.Exists(parts[0]+parts[1]) {
		return word
	}
	if home, _ := os.UserHomeDir(); filepath.Clean(strings.TrimRight(path, ".:")) == home {
		return "~"
	}
	return "…/" + filepath.Base(path)
}
