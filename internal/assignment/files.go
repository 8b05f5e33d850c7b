package assignment

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// Plan reads a new loop's plan in some copy of the project. It is empty if there is none.
func Plan(root string, terms loop.Terms) (plan loop.Queue) {
	if terms.Queue != nil {
		plan, _ = queue.Load(root, *terms.Queue)
	}
	return plan
}

// PlanAndNotes lists the files that are the loop's own to commit, whoever wrote them.
func PlanAndNotes(root string, s loop.State) []string {
	return slices.DeleteFunc(Files(root, s), func(name string) bool {
		return name == s.Terms.TaskFile || name == loop.ProgressFile && (s.Terms.Queue == nil || !s.Terms.Queue.PRD)
	})
}

// CreateProgressFile gives a PRD loop its notes file, unless it has one.
func CreateProgressFile(root string) error {
	file, err := os.OpenFile(filepath.Join(root, loop.ProgressFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err == nil {
		_, err = file.WriteString("# Progress\n\n## Codebase Patterns\n\n## Log\n")
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		cause := fmt.Errorf("cannot create %s: %w", loop.ProgressFile, err)
		return text.Hint(cause, "Make the project's folder writable")
	}
	return nil
}

// Queue reads a loop's queue, or returns nil if it has none.
func Queue(store *state.Store, s loop.State) (*loop.Queue, error) {
	if s.Terms.Queue == nil {
		return nil, nil
	}
	loaded, err := queue.Of(store.Root, s).Load()
	if err != nil {
		return nil, err
	}
	return &loaded, nil
}

// Mark writes marks to the source of a loop's queue.
func Mark(store *state.Store, s loop.State, marks []loop.Mark) error {
	if len(marks) == 0 {
		return nil
	}
	filter := store.Secrets(s)
	marks = slices.Clone(marks)
	for i, mark := range marks {
		marks[i].Note = filter.Hide(mark.Note)
	}
	return queue.Of(store.Root, s).Write(marks)
}

// ChangesWork reports whether some changes go beyond the loop's notes, plan and task.
func ChangesWork(root string, s loop.State, changes []loop.Change) bool {
	kept := Files(root, s)
	return slices.ContainsFunc(changes, func(c loop.Change) bool { return !slices.Contains(kept, c.Path) })
}

// Files lists the files that a rollback in a loop leaves as they are: its notes, its plan and its task.
func Files(root string, s loop.State) []string {
	terms := s.Terms
	kept := []string{loop.ProgressFile}
	if terms.Queue != nil && terms.Queue.File != "" {
		// A plan that was moved is kept under both of its names.
		kept = slices.Compact(append(kept, terms.Queue.File, queue.Of(root, s).Locate()))
	}
	if terms.TaskFile != "" {
		kept = append(kept, terms.TaskFile)
	}
	return kept
}

// Sources lists the files that say what a loop is to do.
func Sources(terms loop.Terms) []string {
	files := []string{terms.TaskFile}
	if terms.Queue != nil {
		files = append(files, terms.Queue.File)
	}
	if terms.Queue != nil && terms.Queue.PRD {
		files = append(files, loop.ProgressFile)
	}
	return files
}
