package runner

import (
	"context"
	"path"
	"path/filepath"
	"slices"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/git"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/shell"
)

// dependencyFiles say what a project needs installed.
const dependencyFiles = "package.json package-lock.json pnpm-lock.yaml yarn.lock bun.lock requirements.txt " +
	"pyproject.toml uv.lock poetry.lock Pipfile Gemfile Gemfile.lock composer.json mix.exs"

// checkTree is a worktree in which --setup has run, for the checks of a merge that needs something installed.
// --setup never runs in the user's tree.
type checkTree struct {
	fanIn  *fanIn
	terms  loop.Terms
	commit string
	// isSetUp means that --setup has run on this very commit.
	isSetUp bool
}

// preparedTree lets the checks of a merge fall back on the worktree. Once one merge has needed it, all use it.
func (f *fanIn) preparedTree(s loop.State, m *pendingMerge, input *engine.Input) *checkTree {
	tree := &checkTree{fanIn: f, terms: s.Terms, commit: m.After}
	if f.run.Setup == "" || input.Rejected != "" {
		return tree
	}
	input.Prepare = tree.prepare
	if len(f.workLog.Installs) > 0 {
		// If this fails, the checks do too, and prepare says why.
		input.CheckDir, _ = tree.checkOut()
	}
	return tree
}

// checkOut puts the merge into the worktree, and keeps what is installed there. It returns the project's folder.
func (t *checkTree) checkOut() (string, error) {
	f, log := t.fanIn, t.fanIn.workLog
	var err error
	if log.CheckTree == "" {
		log.CheckTree = filepath.Join(log.folder, "worktrees", log.Loop+"-checks")
		if err = log.save(); err == nil {
			err = f.repo.Do("worktree", "add", "-q", "--detach", log.CheckTree, t.commit)
		}
	} else {
		err = git.In(log.CheckTree).Do("checkout", "-q", "--force", "--detach", t.commit)
	}
	if err == nil {
		_, err = f.shared.copyInto(f.repo.Dir, log.CheckTree)
	}
	if err != nil {
		return "", err
	}
	return filepath.Join(log.CheckTree, f.repo.Prefix), nil
}

// prepare is called without fan-in's lock.
func (t *checkTree) prepare(ctx context.Context) (string, error) {
	t.fanIn.mutex.Lock()
	dir, err := t.checkOut()
	t.fanIn.mutex.Unlock()
	if err != nil {
		return "", err
	}
	t.isSetUp = true
	return dir, SetUp(ctx, t.fanIn.run, dir, t.terms.Timeout(), host.WorkerVariable+"=0")
}

// noteNeed has the ending say what the user's tree lacks, after a merge that is accepted.
func (t *checkTree) noteNeed(a *attempt, m *pendingMerge, e *loop.Evidence) {
	f := t.fanIn
	if f.run.Setup == "" {
		return
	}
	needed := t.isSetUp && e.CheckedIn != ""
	if needed {
		f.workLog.Installs = append(f.workLog.Installs, a.Subject)
	}
	files := slices.DeleteFunc(slices.Clone(m.changed), func(name string) bool {
		return !shell.Among(path.Base(name), dependencyFiles)
	})
	if needed && len(files) == 0 {
		files = m.changed
	}
	if needed || len(files) > 0 {
		e.AtEnd = append(e.AtEnd, a.ID+" may need something that is not installed here (see "+loop.List(files)+
			"); the run's worktrees got it from `"+f.run.Setup+"`")
	}
}

func (f *fanIn) removeCheckTree() error {
	dir := f.workLog.CheckTree
	if dir == "" {
		return nil
	}
	f.workLog.CheckTree = ""
	return f.forceRemove(dir)
}
