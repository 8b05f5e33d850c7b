package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"ralph-loop/internal/config"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/text"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
)

// fanIn works on several queue items at once, each in a git worktree and branch of its own. It takes their
// results as they come, and is the only writer of the checkout and the plan. It also takes the bundles
// that shards leave on other machines.
type fanIn struct {
	run *Run
	// root is the project's in the checkout, by its real path.
	root    string
	shared  sharedFiles
	workLog *workLog
	// fork is where merges are checked.
	fork    *fork.Fork
	workers sync.WaitGroup
	// finished wakes fan-in when a worker has handed in its result.
	finished chan struct{}

	// mutex guards the rest, the work log and the branches. Fan-in lets go of it only while it waits.
	mutex    sync.Mutex
	project  *work.Repo
	accepted accepted
	// unjudged are the attempts under way, with the finished ones in the order that they finished.
	unjudged []*attempt
	judging  *attempt
}

func newFanIn(run *Run) (f *fanIn, err error) {
	f = &fanIn{run: run, root: disk.RealPath(run.Store.Root), finished: make(chan struct{}, 1)}
	if f.project, err = work.Open(run.Store.Root); err != nil {
		return nil, err
	}
	if f.workLog, err = readWorkLog(run.Store); err != nil {
		return nil, err
	}
	f.shared = f.sharedFilesOf(f.workLog.Source)
	return f, nil
}

func (f *fanIn) note(line string) { f.run.Display.Note(line) }

// AdmitParallel refuses terms that cannot be worked on in parallel, and a project with uncommitted changes.
func AdmitParallel(run *Run, terms loop.Terms) error {
	if terms.Queue == nil {
		return text.Error("parallel work needs a list of items", "Give one with --prd, --queue, --each or --plan")
	}
	_, errMerges := work.OpenForMerges(run.Store.Root)
	f, err := newFanIn(run)
	if err = cmp.Or(errMerges, err); err != nil {
		return err
	}
	shared := f.sharedFilesOf(terms.Queue)
	if terms.Queue.File != "" && shared.plan == "" {
		return text.Error(terms.Queue.File+" is outside the repository, so workers cannot have copies of it",
			"Move it into the project")
	}
	dirty, err := f.project.Dirty()
	// Without a timeline, all of that is the user's.
	leftovers, _ := timeline.Leftovers(f.project, f.loopNow(), "now")
	// Workers get copies of the shared files, and need neither the settings, a bundle nor what the checks left.
	brought := fork.Of(run.Store.Root).Brought()
	dirty = slices.DeleteFunc(dirty, func(name string) bool {
		return shared.has(name) || name == config.SettingsName || strings.HasSuffix(name, bundleExtension) ||
			brought(name) || slices.Contains(leftovers, name)
	})
	if err != nil || len(dirty) == 0 {
		return err
	}
	return text.Error("there are uncommitted changes, in "+loop.List(dirty),
		"Commit or stash them first, since work starts from the last commit")
}

// ParallelPasses returns the passes of a parallel run, for Drive. It first takes the results of any shards.
func ParallelPasses(run *Run, shards []Shard) func(context.Context) error {
	return func(ctx context.Context) error {
		s, err := run.current(ctx)
		if err != nil {
			return err
		}
		f, err := newFanIn(run)
		if err == nil {
			err = f.begin(s, shards)
		}
		if err != nil {
			return err
		}
		err = f.work(ctx)
		run.halt(err)
		f.workers.Wait()
		if problem := errors.Join(f.cleanUpAll(), f.writeBundle(s.Terms)); problem != nil {
			run.fail(problem)
		}
		f.workLog.listUnmerged(run.Display)
		return err
	}
}

// begin lines up the results that wait: a killed run's, then the shards'.
func (f *fanIn) begin(s loop.State, shards []Shard) error {
	if f.workLog.Loop != s.ID {
		f.workLog = &workLog{Loop: s.ID, Source: s.Terms.Queue, Origin: f.project.Head(), Shard: f.run.Shards > 0,
			folder: f.workLog.folder}
	}
	located := *s.Terms.Queue
	located.File = queue.Of(f.run.Store.Root, s).Locate()
	f.shared = f.sharedFilesOf(&located)
	if s.Resumes > 0 {
		// The resume may have opened items again, which is no edit of the user's.
		if err := timeline.MarkWritten(f.project, s, f.shared.paths()); err != nil {
			return err
		}
	}
	if f.workLog.Feedback == nil {
		f.workLog.Feedback = map[string]itemFeedback{}
	}
	for _, shard := range shards {
		for _, a := range shard.Attempts {
			f.register(&a)
			if err := f.project.SetBranch(a.Branch, a.Tip); err != nil {
				return err
			}
		}
	}
	for _, a := range f.workLog.Attempts {
		if a.Stage == finished {
			f.unjudged = append(f.unjudged, a)
		}
	}
	return f.workLog.save()
}
