package engine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
)

// setAside moves the work on an item that is given up to a branch of its own, so that the next item neither
// starts from it nor commits it. before is the loop as the pass found it.
func (p *Pass) setAside(before loop.State, result *Result) error {
	store, next := p.store, &result.State
	repo, err := git.Open(store.Root)
	if err != nil {
		return err
	}
	project, err := p.project()
	if err != nil {
		return err
	}
	head, err := repo.Resolve("HEAD")
	if err != nil {
		// With no commit there is nothing to go back to.
		return nil
	}
	repo.Command = repo.WithIdentity()
	start := before.Progress.ItemStart()
	if start.Head == "" || !project.Contains(head, start.Head) || project.HasOthersCommits(start, head) {
		start.Head = head
	}
	last, _ := project.Read(next.ID, next.Progress.Last.Name)
	first, _ := project.Read(next.ID, start.Name)
	committed, _ := project.Committed(start.Head, head)
	others := slices.Concat(planAndNotes(store.Root, *next), first.UsersAmong(committed), last.UsersAmong(committed))
	agents := slices.DeleteFunc(slices.Concat(last.Uncommitted(work.Agent, work.Generated), committed),
		func(name string) bool { return slices.Contains(others, name) })
	withheld := CredentialsAmong(Secrets(store, *next), *next, agents)
	for _, name := range withheld {
		next.Credentials = next.Credentials.With(loop.Credential{Path: name})
	}
	paths := fromTop(repo, slices.DeleteFunc(slices.Clone(agents), func(name string) bool {
		return slices.Contains(withheld, name)
	}))
	draft, _, err := repo.NewDraft(paths)
	defer draft.Discard()
	tree, treeErr := draft.Tree()
	changed, diffErr := repo.Changed(start.Head, tree)
	changed = slices.DeleteFunc(changed, func(name string) bool { return !slices.Contains(paths, name) })
	if err := cmp.Or(err, treeErr, diffErr); err != nil || len(changed) == 0 {
		return err
	}

	name := next.Terms.Branch + "-undone/" + strings.TrimPrefix(loop.BranchNameFor(result.GivenUp), "ralph/")
	for base, n := name, 2; repo.HasBranch(name); n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	commit, err := repo.CommitTree(tree, "wip: work that was left undone", head)
	if err == nil {
		err = repo.Do("branch", name, commit)
	}
	if err == nil {
		// The branch has what git keeps of them, and the undo their exact bytes.
		_, _, err = project.SaveUnusual(*next, agents)
	}
	if err == nil {
		err = takeOut(repo, changed, commit, start.Head, head)
	}
	if err != nil {
		return err
	}
	next.Progress.Failures, result.setAside = nil, true
	result.Notify(loop.Notice{Kind: loop.SetAside, Item: result.GivenUp, Detail: name})
	return nil
}

// takeOut gives some files, which are as in the commit work, their content at start. What the agent has
// committed of them since, up to head, is undone by a new commit.
func takeOut(repo git.Repo, files []string, work, start, head string) error {
	// With the work in the index, the restore also removes the files that it added.
	if err := cmp.Or(repo.ResetPaths(work, files), repo.RestorePaths(start, files)); err != nil || head == start {
		return err
	}
	draft, committed, err := repo.NewDraft(files)
	defer draft.Discard()
	tree, treeErr := draft.Tree()
	if err := cmp.Or(err, treeErr); err != nil || len(committed) == 0 {
		return err
	}
	const subject = "revert: set aside work that was left undone"
	commit, err := repo.AsTheUser().CommitTree(tree, subject, head)
	if err != nil {
		return err
	}
	return repo.Do("update-ref", "-m", "commit: "+subject, "HEAD", commit, head)
}
