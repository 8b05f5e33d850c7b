package timeline

import (
	"slices"
	"sync"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// Private says what a loop's commits may not have: credentials, and a plan or notes that the user has not committed.
func Private(store *state.Store, s loop.State) work.Private {
	users := sync.OnceValue(func() []string { return usersPlan(store.Checkout(), s) })
	has := func(name string) bool { return IsLent(store, name) || slices.Contains(users(), name) }
	return work.Private{Secrets: store.Secrets(s), Allowed: s.Credentials, Has: has}
}

// usersPlan picks those. On the branch, an untracked one would also be in the way of `git merge` and `git switch`.
func usersPlan(store *state.Store, s loop.State) []string {
	own := assignment.PlanAndNotes(store.Root, s)
	if len(own) == 0 {
		return nil
	}
	project, err := work.Open(store.Root)
	if err != nil {
		return nil
	}
	isUntracked := func(name string) bool { return !project.HasFile(s.Progress.Last.Head, name) }
	tracked := slices.DeleteFunc(slices.Clone(own), isUntracked)
	users := project.UsersNow(s, tracked)
	// New notes go with their plan.
	if len(loop.Without(tracked, users, []string{loop.ProgressFile})) == 0 {
		users = append(users, loop.Without(own, tracked)...)
	}
	return users
}

// Withdraw takes what is private out of the commits that the agent has made in its turn. In a run, that includes what
// the user has had uncommitted since the start. In a host, a commit of that may well be their own.
func Withdraw(store *state.Store, project *work.Repo, s loop.State, private work.Private) (files []string) {
	latest, holder := project.Latest(s)
	if s.Terms.Branch == "" || holder != work.Agent || latest.Tree == "" || project.Branch() != s.Terms.Branch {
		return nil
	}
	if s.Owner.Runner {
		first, _ := project.Whose(s.ID, work.Listing)
		last, _ := project.Whose(s.ID, latest.Name)
		isPrivate, wasUsers, isUsers := private.Has, first.IsUsers(), last.IsUsers()
		own := assignment.PlanAndNotes(store.Root, s)
		private.Has = func(name string) bool {
			return isPrivate(name) || wasUsers(name) && isUsers(name) && !slices.Contains(own, name)
		}
	}
	// What stays in them is named with the pass.
	files, _ = project.Withdraw(latest.Head, private)
	return files
}

// IsLent reports a file that no commit of the loop's may have.
func IsLent(store *state.Store, name string) bool {
	w := store.Worktree()
	return w != nil && w.HasLent(name)
}
