package runner

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/work"
)

// sharedFiles are the files that fan-in alone writes, as paths from the top of the work tree. Every worker
// would touch them, so they are kept out of its commits. Either may be empty.
type sharedFiles struct{ plan, notes string }

func (f *fanIn) sharedFilesOf(source *loop.QueueSource) (files sharedFiles) {
	if source != nil && source.File != "" {
		files.plan = f.fromTop(source.File)
	}
	if source != nil && source.PRD {
		files.notes = f.fromTop(loop.ProgressFile)
	}
	return files
}

// queueIn is the run's queue, as it is read in a folder.
func (f *fanIn) queueIn(root string) queue.Source {
	s := f.loopNow()
	s.Terms.Queue = f.workLog.Source
	return queue.Of(root, s)
}

func (s sharedFiles) paths() []string {
	return slices.DeleteFunc([]string{s.plan, s.notes}, func(name string) bool { return name == "" })
}

func (s sharedFiles) has(name string) bool { return slices.Contains(s.paths(), name) }

// edit is what a worker did to its copy of a shared file.
type edit struct {
	Before []byte `json:"before"`
	After  []byte `json:"after"`
}

// read returns those of the shared files that a work tree has. Fan-in reports a plan that cannot be read.
func (s sharedFiles) read(top string) map[string][]byte {
	contents := map[string][]byte{}
	for _, name := range s.paths() {
		if content, err := os.ReadFile(filepath.Join(top, name)); err == nil {
			contents[name] = content
		}
	}
	return contents
}

// copyShared gives a fork some contents for the shared files, with the modes that they have in the checkout.
func copyShared(checkout, top string, contents map[string][]byte) (err error) {
	for name, content := range contents {
		copied, mode := filepath.Join(top, name), os.FileMode(0o644)
		if info, err := os.Stat(filepath.Join(checkout, name)); err == nil {
			mode = info.Mode().Perm() | 0o600
		}
		// A link could lead back to the original.
		err = errors.Join(err, os.RemoveAll(copied), os.MkdirAll(filepath.Dir(copied), 0o755),
			os.WriteFile(copied, content, mode))
	}
	return err
}

// tickSteps ticks, in a worker's copy of the plan, the steps that the attempt before it has done. It returns them.
func (s sharedFiles) tickSteps(a, before *attempt, source queue.Source) (ticks []string, err error) {
	for _, step := range before.Steps {
		if step.Done && !step.Parent {
			ticks = append(ticks, step.Title)
		}
	}
	if len(ticks) == 0 {
		return nil, nil
	}
	source.Root, source.File = a.Dir, s.plan
	return ticks, source.Write([]loop.Mark{{Key: a.Key, Ticks: ticks}})
}

// readEdits takes from a worker's copies the three things that count: its own item's mark, new items and notes.
func (s sharedFiles) readEdits(a *attempt, copies map[string][]byte, known loop.Board, source queue.Source) {
	changed := func(name string) *edit {
		content, err := os.ReadFile(filepath.Join(a.Dir, name))
		if name == "" || err != nil || bytes.Equal(content, copies[name]) {
			return nil
		}
		return &edit{copies[name], content}
	}
	a.Notes = changed(s.notes)
	plan := changed(s.plan)
	if plan == nil && (s.plan == "" || disk.Exists(filepath.Join(a.Dir, s.plan))) {
		return
	}
	source.Root, source.File, source.Share = a.Dir, s.plan, nil
	theirs, err := source.Load()
	if err != nil {
		return
	}
	if theirs.File != s.plan {
		a.movedPlan = theirs.File
	}
	keys := map[string]bool{}
	for _, entry := range known {
		keys[entry.Key] = true
	}
	for _, item := range theirs.Items {
		if item.Key == a.Key {
			a.Marked, a.Steps = item.Done, item.Steps
		}
		if !keys[item.Key] {
			a.Plan = plan
		}
	}
}

// addedNote is what an item's attempt appended to the notes. Place is the item's in the queue.
type addedNote struct {
	Place int    `json:"place"`
	Text  string `json:"text"`
}

// notesOrdered bounds how many of the latest notes a new one may be put before.
const notesOrdered = 100

// mergeNotes puts what an attempt appended before the notes of later items, so that their order is the queue's,
// whichever finished first.
func (f *fanIn) mergeNotes(a *attempt, present []byte) (edit, error) {
	added, appended := bytes.CutPrefix(a.Notes.After, a.Notes.Before)
	place := slices.IndexFunc(f.accepted.board, func(e loop.Entry) bool { return e.Key == a.Key })
	if !appended || place < 0 || len(added) == 0 || !bytes.HasSuffix(added, []byte("\n")) {
		return f.mergeFile(f.shared.notes, present, a.Notes)
	}
	notes, at := slices.Clone(f.workLog.Notes), len(present)
	i := len(notes)
	for ; i > 0 && notes[i-1].Place > place && bytes.HasSuffix(present[:at], []byte(notes[i-1].Text)); i-- {
		at -= len(notes[i-1].Text)
	}
	notes = slices.Insert(notes, i, addedNote{place, string(added)})
	m := edit{present, slices.Concat(present[:at], added, present[at:])}
	a.notesInOrder = notes[max(len(notes)-notesOrdered, 0):]
	return m, nil
}

// mergeFile returns the edit that merges a worker's into a shared file. Notes keep both sides of a conflict.
func (f *fanIn) mergeFile(name string, present []byte, change *edit) (edit, error) {
	scratch, err := os.MkdirTemp(f.workLog.folder, "merge")
	if err != nil {
		return edit{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	// The extension says what kind of list it is.
	extension := filepath.Ext(name)
	sides := []string{"ours" + extension, "base" + extension, "theirs" + extension}
	for i, content := range [][]byte{present, change.Before, change.After} {
		if err := os.WriteFile(filepath.Join(scratch, sides[i]), content, 0o600); err != nil {
			return edit{}, err
		}
	}
	args := []string{"merge-file", "--union"}
	if name == f.shared.plan {
		args = args[:1]
		if err := alignMarks(f.queueIn(scratch), sides[0], sides[1:]); err != nil {
			return edit{}, git.Conflict{name}
		}
	}
	if git.In(scratch).Do(append(args, sides...)...) != nil {
		return edit{}, git.Conflict{name}
	}
	result, err := os.ReadFile(filepath.Join(scratch, sides[0]))
	return edit{present, result}, err
}

// alignMarks gives copies of a plan the done marks of ours, so that marks neither conflict nor come in unjudged.
func alignMarks(source queue.Source, ours string, copies []string) error {
	source.File, source.Share = ours, nil
	plan, err := source.Load()
	done := map[string]bool{}
	for _, item := range plan.Items {
		done[item.Key] = item.Done
	}
	for _, source.File = range copies {
		other, loadErr := source.Load()
		var marks []loop.Mark
		for _, item := range other.Items {
			if wanted := done[item.Key]; item.Done != wanted {
				marks = append(marks, loop.Mark{Key: item.Key, Done: &wanted})
			}
		}
		err = errors.Join(err, loadErr, source.Write(marks))
	}
	return err
}

// commitShared commits the notes, and the plan if git tracks it, and nothing else.
func (f *fanIn) commitShared(m *pendingMerge, a *attempt) error {
	// On a branch they go into each item's one commit.
	s := f.loopNow()
	if len(f.shared.paths()) == 0 || s.Terms.Branch != "" {
		return nil
	}
	commit := work.Commit{Private: engine.Private(f.run.Store, s), Unsigned: true}
	commit.Message = fmt.Sprintf("chore: record pass %d (%s)", m.Pass+1, a.Subject)
	for _, name := range f.shared.paths() {
		if name == f.shared.notes || f.repo.Do("cat-file", "-e", "HEAD:"+name) == nil {
			commit.Files = append(commit.Files, f.inProject(name)...)
		}
	}
	made, err := f.project.Commit(s, commit)
	for _, name := range made.Withheld {
		f.note("Warning: " + name + " is not committed, since it holds a secret")
	}
	return err
}
