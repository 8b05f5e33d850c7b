package history

import (
	"path/filepath"
	"slices"
	"strconv"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
)

// Diff is what a pass, an item or a loop changed. Notes say how to read it.
type Diff struct {
	work.Delta
	Notes []string
}

// Diff returns the changes of the pass or item with a name, or the whole loop's for "". A bare number is a pass,
// if there is such a pass.
func (h *History) Diff(name string) (Diff, error) {
	if name == "" {
		return h.loopDiff()
	}
	item, itemErr := h.Item(name)
	if number, err := strconv.Atoi(name); err == nil {
		at, err := h.Pass(number)
		switch {
		case err == nil && itemErr == nil && item.ID == name:
			return h.passDiff(h.Journal[at], "this is pass "+name+"; `ralph-loop diff "+text.ShellWord("#"+name)+
				"` shows the item "+name)
		case err == nil:
			return h.passDiff(h.Journal[at])
		case itemErr != nil || item.ID != name:
			return Diff{}, err
		}
	}
	if itemErr != nil {
		return Diff{}, itemErr
	}
	work := h.Items[item.Key]
	if len(work.Kept) == 0 {
		return Diff{}, NotInFiles(item, work)
	}
	diff, err := h.workDiff(work, item.ID)
	if len(work.With) > 0 {
		others := loop.List(h.State.Work.IDs(work.With))
		diff.Notes = append(diff.Notes, item.ID+" was finished in one pass with "+others+", whose work this has too")
	}
	return diff, err
}

func (h *History) passDiff(record loop.Record, notes ...string) (Diff, error) {
	what := "pass " + strconv.Itoa(record.Pass)
	switch {
	case record.Rejected && record.TreeAfter == "":
		return Diff{}, text.Error("the work of "+what+" never reached the files",
			"`ralph-loop log "+strconv.Itoa(record.Pass)+"` says why")
	case record.Rejected:
		notes = append(notes, "the work of "+what+" was not taken")
	case record.RolledBack || slices.Contains(h.State.Progress.Undone, record.Pass):
		notes = append(notes, what+" was rolled back")
	}
	diff, err := h.diffOf(RouteOf([]loop.Record{record}), what, func(string) bool { return true })
	diff.Notes = slices.Concat(notes, diff.Notes, changedAround(record))
	return diff, err
}

func (h *History) workDiff(work loop.ItemHistory, what string) (Diff, error) {
	own := h.planAndNotes()
	diff, err := h.diffOf(RouteOf(work.Kept), what, func(name string) bool { return !slices.Contains(own, name) })
	diff.Notes = append(diff.Notes, changedAround(work.Kept...)...)
	return diff, err
}

// loopDiff has only the files that a pass changed, and so none that only the user or a check wrote. As in an item's,
// the plan and the notes are left out.
func (h *History) loopDiff() (Diff, error) {
	touched, allKnown := map[string]bool{}, len(h.Journal) == h.State.Pass
	for _, record := range h.Journal {
		changes := record.Files
		if record.FileCount > len(changes) && h.Repo != nil {
			var err error
			changes, err = h.Repo.Diff(record.TreeBefore, record.TreeAfter)
			allKnown = allKnown && err == nil
		}
		for _, change := range changes {
			touched[change.Path] = true
		}
	}
	own := h.planAndNotes()
	diff, err := h.diffOf(h.wholeRoute(), "this loop", func(name string) bool {
		return (touched[name] || !allKnown) && !slices.Contains(own, name)
	})
	diff.Notes = append(diff.Notes, changedAround(h.Journal...)...)
	return diff, err
}

// changedAround names what some passes changed outside a monorepo's folder, which no diff of the project has.
func changedAround(passes ...loop.Record) []string {
	var names []string
	for _, record := range passes {
		names = append(names, slices.DeleteFunc(loop.Paths(record.Files), filepath.IsLocal)...)
	}
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	return []string{"outside the project's folder, and not shown, these changed: " + loop.List(slices.Compact(names))}
}

func (h *History) diffOf(r Route, what string, wanted func(path string) bool) (diff Diff, err error) {
	steps, byCommits, err := h.Steps(r, what)
	if err != nil {
		return diff, err
	}
	if byCommits {
		diff.Notes = []string{"the checkpoints of " + what + " are no longer kept, so this shows its commits"}
	}
	diff.Delta, err = h.Repo.Delta(steps, wanted)
	return diff, err
}

func (h *History) planAndNotes() []string { return assignment.PlanAndNotes(h.Store.Root, h.State) }
