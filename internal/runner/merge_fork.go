package runner

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/git"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

// openFork makes the fork in which fan-in checks and commits each merge, once for a run.
func (f *fanIn) openFork(ctx context.Context) (err error) {
	if f.fork != nil {
		return nil
	}
	f.workLog.Fork = filepath.Join(f.workLog.folder, state.WorkersFolder, f.workLog.Loop+"-checks")
	if f.fork, err = f.forkAt(f.workLog.Fork); err != nil {
		return err
	}
	if err := f.workLog.save(); err != nil {
		return err
	}
	if err := f.fork.Add("--detach", f.accepted.head); err != nil {
		return err
	}
	f.unlocked(func() { err = cmp.Or(f.fork.Fill(ctx, f.run.Setup != "", ""), f.fork.Seal()) })
	return err
}

// checkOut puts a merge into the fork. What git ignores there stays, as do the files that it came with.
func (f *fanIn) checkOut(m *pendingMerge, clean bool) error {
	there := git.In(f.fork.Top)
	if err := there.Do("checkout", "-q", "--force", "--detach", m.After); err != nil {
		return err
	}
	if clean {
		args, literal := []string{"clean", "-fdq"}, strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
		for _, name := range f.fork.Carried {
			args = append(args, "-e", "/"+literal.Replace(name))
		}
		if err := there.Do(args...); err != nil {
			return err
		}
	}
	contents := map[string][]byte{}
	for name, change := range m.Files {
		contents[name] = change.After
	}
	return copyShared(f.repo.Dir, f.fork.Top, contents)
}

// setUp runs --setup on a merge, since any may need something installed. One that it fails on is refused, as that
// would stop every later worker.
func (f *fanIn) setUp(ctx context.Context, m *pendingMerge, terms loop.Terms) (refusal string, err error) {
	f.unlocked(func() { err = SetUp(ctx, f.run, f.fork.Dir, terms.Timeout(), host.WorkerVariable+"=0") })
	if err != nil {
		return "once it was merged, " + loop.AsReason(err), context.Cause(ctx)
	}
	// What it changed in tracked files, as a generator or a formatter does, is not in the merge.
	return "", f.checkOut(m, false)
}

// keepAgentsCommits leaves the fork's files as the merge has them, and of its commits only those that the agent made
// itself. The loop's own goes on top.
func (f *fanIn) keepAgentsCommits(m *pendingMerge, a *attempt) error {
	kept := m.Before
	lines, err := f.repo.Lines("log", "--topo-order", "--no-merges", "--no-show-signature", "--format=%H %s",
		a.Base+".."+a.Tip, "--")
	for _, line := range lines {
		if commit, subject, _ := strings.Cut(line, " "); !strings.HasPrefix(a.message()+"\n", subject+"\n") {
			if kept, err = f.repo.AsTheUser().Merge(m.Before, a.Base, commit, a.Subject); err != nil {
				// It merges only together with what the agent left uncommitted.
				kept, err = m.After, nil
			}
			break
		}
	}
	if err := cmp.Or(err, f.checkOut(m, false)); err != nil {
		return err
	}
	return git.In(f.fork.Top).Do("reset", "-q", "--soft", kept)
}

// removeForks removes fan-in's, and what the workers kept between their attempts.
func (f *fanIn) removeForks() error {
	if dir := f.workLog.Fork; dir != "" {
		f.workLog.Fork = ""
		if err := f.forceRemove(dir); err != nil {
			return err
		}
	}
	return fork.RemoveCopy(filepath.Join(f.workLog.folder, state.SparesFolder))
}
