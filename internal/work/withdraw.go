package work

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/git"
)

// Withdraw takes what is private out of the commits that the present branch has gained since one, and names it. A later
// commit that removed it would leave it in the history, so they are made again, as one. The files stay as they are,
// and so do commits that were pushed, or that another branch has.
func (r *Repo) Withdraw(since string, private Private) (names []string, err error) {
	repo, head := git.In(r.top), r.Head()
	if head == "" || head == since || repo.Unfinished() != "" {
		return nil, nil
	}
	own := slices.Concat([]string{head, "--not"}, strings.Fields(since),
		[]string{"--remotes", "--exclude=" + r.Branch(), "--branches", "--"})
	log := func(args ...string) ([]string, error) {
		return repo.List(slices.Concat([]string{"log", "-z", "--no-show-signature", "--reverse"}, args, own)...)
	}
	paths, err := log("--format=", "--name-only", "--no-renames", "--root")
	for _, path := range paths {
		names = append(names, r.fromRoot(r.whole(), path))
	}
	credentials := newPathSet(private.Credentials(names))
	names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
		return !credentials[name] && !private.has(name)
	})
	if err != nil || len(names) == 0 {
		return nil, err
	}

	messages, logErr := log("--format=%B", "--no-merges")
	listed, listErr := repo.Lines(append([]string{"rev-list", "--boundary", "--reverse"}, own...)...)
	var parents []string
	for _, line := range listed {
		if parent, isBoundary := strings.CutPrefix(line, "-"); isBoundary {
			parents = append(parents, parent)
		}
	}
	base := r.orNothing(cmp.Or(parents...))
	draft, err := r.newDraft(head)
	defer draft.discard()
	if err = cmp.Or(logErr, listErr, err, draft.ResetPaths(base, r.inWorkTree(names))); err != nil {
		return nil, err
	}
	tree, err := draft.WriteTree()
	if changed, _ := repo.Changed(base, tree); err == nil && len(changed) == 0 && len(parents) == 1 {
		err = r.Uncommit(base)
	} else if err == nil {
		message := private.Secrets.Hide(strings.TrimSpace(strings.Join(messages, "\n")))
		_, err = r.commitTree(Commit{Message: message}, tree, head, parents)
	}
	if err != nil {
		return nil, err
	}
	return names, r.resetIndex("HEAD", r.inWorkTree(names))
}
