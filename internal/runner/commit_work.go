package runner

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

// commitWork commits what a worker left uncommitted, and sets the attempt's Tip and Unmergeable. It leaves out
// the shared files, what came from the checkout or is still as --setup left it, and secrets, which it sets aside.
func (f *fanIn) commitWork(a *attempt) error {
	if !disk.Exists(a.setupList()) || !disk.Exists(filepath.Join(a.Dir, ".git")) {
		// Either the agent never started, and the checkout may be incomplete, or the worktree was removed.
		a.Tip, _ = f.repo.Resolve(a.ref())
		return nil
	}
	var setUp fileHashes
	// Without the list, everything counts as the agent's work, and nothing is lost.
	_ = readJSON(a.setupList(), &setUp)
	there, err := f.forkAt(a.Dir)
	if err != nil {
		return err
	}
	secrets, err := f.stage(a, setUp, there)
	if err != nil {
		return err
	}
	if err := f.commitStaged(a); err != nil {
		return err
	}
	return f.keepLeftOut(a, there, secrets)
}

// stage puts the agent's work into its worktree's index, and returns the secrets that the agent wrote.
func (f *fanIn) stage(a *attempt, setUp fileHashes, there *fork.Fork) (secrets []string, err error) {
	worktree := git.In(a.Dir)
	isCredential := f.credentialTest(a.Dir)
	leftOut, asSetUp := f.shared.paths(), map[string]bool{}
	a.credentials = nil
	brought := there.Brought()
	isPrivate := func(name string) bool { return brought(f.inProject(name)) || isCredential(name) }
	if err := uncommitIfAny(a, isPrivate); err != nil {
		return nil, err
	}
	kinds, err := worktree.Stage(func(name string) bool {
		_, bySetup := setUp[name]
		if f.shared.has(name) || !isCredential(name) {
			return false
		}
		if leftOut = append(leftOut, name); !bySetup {
			found := loop.Credential{Path: f.inProject(name), Kept: filepath.Join(a.Dir, name), Base: a.Base}
			a.credentials = append(a.credentials, found)
			secrets = append(secrets, name)
		}
		return true
	}, ".")
	if err != nil {
		return nil, err
	}
	if a.movedPlan != "" {
		leftOut = append(leftOut, a.movedPlan)
	}
	for name, hash := range setUp {
		asSetUp[name] = hash == hashOf(a.Dir, name)
		// A .envrc that --setup brought in is the user's own, unlike one that the agent wrote.
		secret := isCredential(name) || path.Base(name) == ".envrc" || kinds[name] == git.Ignored
		if asSetUp[name] || secret {
			leftOut = append(leftOut, name)
		}
		if secret && !asSetUp[name] && disk.Exists(filepath.Join(a.Dir, name)) {
			secrets = append(secrets, name)
		}
	}
	a.Unmergeable = nil
	for name, kind := range kinds {
		if folder, nested := strings.CutSuffix(name, "/"); nested && kind == git.Untracked && !asSetUp[folder] {
			a.Unmergeable = append(a.Unmergeable, folder)
		}
		// No .env file that git ignores is dropped unnamed, not even a template.
		if _, bySetup := setUp[name]; kind == git.Ignored && git.IsEnvFile(name) && !bySetup {
			secrets = append(secrets, name)
		}
	}
	// The agent may have added by force what was brought, or have changed what git ignores.
	added, err := worktree.List("diff-index", "-z", "--cached", "--name-only", "--diff-filter=A", a.Base)
	added = slices.DeleteFunc(added, func(name string) bool { return !brought(f.inProject(name)) })
	if err := cmp.Or(err, worktree.ResetPaths(a.Base, append(leftOut, added...))); err != nil {
		return nil, err
	}
	for _, name := range there.SubmodulesWithWork(a.Base) {
		if !asSetUp[name] {
			a.Unmergeable = append(a.Unmergeable, name)
		}
	}
	slices.Sort(a.Unmergeable)
	slices.Sort(secrets)
	return secrets, nil
}

// uncommitIfAny takes the agent's own commits back, and leaves their work staged, if they have a file that no
// commit may have. A later commit that removed it would leave it in the history.
func uncommitIfAny(a *attempt, isPrivate func(name string) bool) error {
	worktree := git.In(a.Dir)
	names, err := worktree.List("log", "-z", "--format=", "--name-only", "--no-renames", a.Base+"..HEAD", "--")
	if err != nil || !slices.ContainsFunc(names, isPrivate) || worktree.Branch() != a.Branch {
		return err
	}
	return worktree.Do("reset", "-q", "--soft", a.Base)
}

// credentialTest tells whether a file, named from the top of a work tree, must stay out of commits.
func (f *fanIn) credentialTest(top string) func(name string) bool {
	// Workers call this too, so it has a store of its own.
	store := state.At(f.run.Store.Root)
	s, _ := store.Peek()
	private := engine.Private(store, s)
	if root := filepath.Join(top, f.repo.Prefix); top != f.repo.Dir {
		private.Secrets.Dirs = slices.Insert(private.Secrets.Dirs, 0, root)
	}
	return func(name string) bool {
		return len(private.Credentials([]string{f.inProject(name)})) > 0
	}
}

// inProject names a file from the project's root, even if it is outside.
func (f *fanIn) inProject(fromTop string) string {
	name, _ := filepath.Rel(path.Clean(f.repo.Prefix), fromTop)
	return filepath.ToSlash(name)
}

// commitStaged puts the worktree's index on the attempt's branch.
func (f *fanIn) commitStaged(a *attempt) error {
	tree, err := git.In(a.Dir).WriteTree()
	if err != nil {
		return err
	}
	last, err := git.In(a.Dir).Run("rev-parse", "HEAD", "HEAD^{tree}")
	if err != nil {
		return err
	}
	tip, lastTree, _ := strings.Cut(last, "\n")
	if left, _ := f.repo.Run("rev-list", "-1", a.ref(), "^"+tip, "^"+a.Base); left != "" {
		a.Tip, a.Unmergeable = left, append(a.Unmergeable, "a checkout that left its own commits behind")
		return nil
	}
	if tree != lastTree {
		if tip, err = f.repo.CommitTree(tree, "feat: "+a.Subject, tip); err != nil {
			return err
		}
	}
	a.Tip = tip
	return f.repo.Do("update-ref", a.ref(), tip)
}
