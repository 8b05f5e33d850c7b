package work

import (
	"cmp"
	"slices"
	"strings"
)

// Withdraw takes what is private out of the commits that the present branch has gained since one, and names it. A later
// commit that removed it would leave it in the history, so they are made again, as one. The files stay as they are,
// and so do commits that were pushed, or that another branch has.
func (r *Repo) Withdraw(since string, private Private) (names []string, err error) {
	head := r.Head()
	if head == "" || head == since || r.user.Unfinished() != "" {
		return nil, nil
	}
	own := slices.Concat([]string{head, "--not"}, strings.Fields(since),
		[]string{"--remotes", "--exclude=" + r.Branch(), "--branches", "--"})
	log := func(args ...string) ([]string, error) {
		return r.user.List(slices.Concat([]string{"log", "-z", "--no-show-signature", "--reverse"}, args, own)...)
	}
	paths, err := log("--format=", "--name-only", "--no-renames", "--root")
	if names = private.among(r.FromTop(paths...)); err != nil || len(names) == 0 {
		return nil, err
	}

	messages, logErr := log("--format=%B", "--no-merges")
	listed, listErr := r.user.Lines(append([]string{"rev-list", "--boundary", "--reverse"}, own...)...)
	var parents []string
	for _, line := range listed {
		if parent, isBoundary := strings.CutPrefix(line, "-"); isBoundary {
			parents = append(parents, parent)
		}
	}
	base := r.orNothing(cmp.Or(parents...))
	draft, err := r.newDraft(head)
	defer draft.discard()
	if err = cmp.Or(logErr, listErr, err, draft.ResetPaths(base, r.ToTop(names...))); err != nil {
		return nil, err
	}
	tree, err := draft.WriteTree()
	if changed, _ := r.user.Changed(base, tree); err == nil && len(changed) == 0 && len(parents) == 1 {
		err = r.Uncommit(base)
	} else if err == nil {
		c := Commit{Message: private.Secrets.Hide(strings.TrimSpace(strings.Join(messages, "\n")))}
		var again string
		if again, err = r.commitTree(c, tree, parents...); err == nil {
			err = r.advance(c, head, again)
		}
	}
	if err != nil {
		return nil, err
	}
	return names, r.resetIndex("HEAD", r.ToTop(names...))
}
