package runner

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
)

// sharedFiles are the files that fan-in alone writes, by their paths from the project's root. Every worker
// would touch them, so they are kept out of its commits. Either may be empty.
type sharedFiles struct{ plan, notes string }

func (f *fanIn) sharedFilesOf(source *loop.QueueSource) (files sharedFiles) {
	if source == nil {
		return files
	}
	plan, _ := filepath.Rel(f.root, disk.Resolve(f.root, source.File))
	if source.File != "" && plan != "." && len(f.project.ToTop(plan)) > 0 {
		files.plan = filepath.ToSlash(plan)
	}
	if source.PRD {
		files.notes = loop.ProgressFile
	}
	return files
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

// read returns those of the shared files that a project has. Fan-in reports a plan that cannot be read.
func (s sharedFiles) read(root string) map[string][]byte {
	contents := map[string][]byte{}
	for _, name := range s.paths() {
		if content, err := os.ReadFile(filepath.Join(root, name)); err == nil {
			contents[name] = content
		}
	}
	return contents
}

// copyShared gives a fork some contents for the shared files, with the modes that they have in the checkout.
func copyShared(checkout, root string, contents map[string][]byte) (err error) {
	for name, content := range contents {
		copied, mode := filepath.Join(root, name), os.FileMode(0o644)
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
	source.Root, source.File = a.fork.Dir, s.plan
	return ticks, source.Write([]loop.Mark{{Key: a.Key, Ticks: ticks}})
}

// readEdits takes from a worker's copies the three things that count: its own item's mark, new items and notes.
func (s sharedFiles) readEdits(a *attempt, copies map[string][]byte, known loop.Board, source queue.Source) {
	changed := func(name string) *edit {
		content, err := os.ReadFile(filepath.Join(a.fork.Dir, name))
		if name == "" || err != nil || bytes.Equal(content, copies[name]) {
			return nil
		}
		return &edit{copies[name], content}
	}
	a.Notes = changed(s.notes)
	plan := changed(s.plan)
	if plan == nil && (s.plan == "" || disk.Exists(filepath.Join(a.fork.Dir, s.plan))) {
		return
	}
	source.Root, source.File, source.Share = a.fork.Dir, s.plan, nil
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

// mergeFile returns the edit that merges a worker's into a shared file. Notes keep both sides of a conflict.
func (f *fanIn) mergeFile(name string, present []byte, change *edit) (edit, error) {
	from, to := change.Before, change.After
	added, appended := bytes.CutPrefix(to, from)
	if appended && name == f.shared.notes && bytes.HasSuffix(added, []byte("\n")) {
		// A merge would keep only once the lines that two notes have in common.
		return edit{present, slices.Concat(present, added)}, nil
	}
	scratch, err := os.MkdirTemp(f.workLog.folder, "merge")
	if err != nil {
		return edit{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if name == f.shared.plan {
		err = f.alignMarks(scratch, present, &from, &to)
	}
	result, mergeErr := work.MergeText(scratch, [3][]byte{present, from, to}, name == f.shared.notes)
	if err != nil || mergeErr != nil {
		return edit{}, work.Conflict{name}
	}
	return edit{present, result}, nil
}

// alignMarks gives copies of a plan the done marks of ours, so that marks neither conflict nor come in unjudged.
func (f *fanIn) alignMarks(scratch string, ours []byte, copies ...*[]byte) error {
	source := queue.Of(scratch, f.accepted.State)
	// The extension says what kind of list it is.
	source.File, source.Share = "plan"+filepath.Ext(f.shared.plan), nil
	file := filepath.Join(scratch, source.File)
	err := os.WriteFile(file, ours, 0o600)
	plan, loadErr := source.Load()
	done := map[string]bool{}
	for _, item := range plan.Items {
		done[item.Key] = item.Done
	}
	for _, content := range copies {
		err = errors.Join(err, os.WriteFile(file, *content, 0o600))
		other, loadErr := source.Load()
		var marks []loop.Mark
		for _, item := range other.Items {
			if wanted := done[item.Key]; item.Done != wanted {
				marks = append(marks, loop.Mark{Key: item.Key, Done: &wanted})
			}
		}
		err = errors.Join(err, loadErr, source.Write(marks))
		*content, loadErr = os.ReadFile(file)
		err = errors.Join(err, loadErr)
	}
	return errors.Join(err, loadErr)
}

// commitShared commits the notes, and the plan if git tracks it, and nothing else.
func (f *fanIn) commitShared(m *pendingMerge, a *attempt) error {
	s := f.loopNow()
	if s.Terms.Branch != "" {
		// They go into each item's one commit.
		return nil
	}
	commit := work.Commit{Private: timeline.Private(f.run.Store, s), Unsigned: true}
	commit.Message = fmt.Sprintf("chore: record pass %d (%s)", m.Pass+1, a.Subject)
	commit.Files = slices.DeleteFunc(f.shared.paths(), func(name string) bool {
		return name == f.shared.plan && !f.project.HasFile("HEAD", name)
	})
	if len(commit.Files) == 0 {
		return nil
	}
	made, err := f.project.Commit(s, commit)
	for _, name := range made.Withheld {
		f.note("Warning: " + name + " is not committed, since it holds a secret")
	}
	return err
}
