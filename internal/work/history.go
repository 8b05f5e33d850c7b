package work

import (
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
)

// Whose a commit is shows in HEAD's reflog, which says how it came to be here. Its author does not show
// that: the same person may have pushed it from another machine.

// reflogLength counts a ref's reflog entries.
func (r *Repo) reflogLength(ref string) int {
	out, _ := r.user.Run("rev-list", "--walk-reflogs", "--count", ref, "--")
	count, _ := strconv.Atoi(out)
	return count
}

// move is one entry of HEAD's reflog, such as "commit (amend): Mend the lid".
type move struct{ commit, action, detail string }

// movesSince returns the entries that HEAD's reflog has gained, oldest first.
func (r *Repo) movesSince(then loop.Checkpoint) ([]move, error) {
	return r.lastMoves("HEAD", r.reflogLength("HEAD")-then.Moves)
}

func (r *Repo) lastMoves(ref string, count int) ([]move, error) {
	if count <= 0 {
		return nil, nil
	}
	lines, err := r.user.Lines("log", "--walk-reflogs", "--no-show-signature", "-n", strconv.Itoa(count),
		"--format=%H %gs", ref, "--")
	var moves []move
	for _, line := range slices.Backward(lines) {
		var m move
		m.commit, line, _ = strings.Cut(line, " ")
		m.action, m.detail, _ = strings.Cut(line, ": ")
		moves = append(moves, m)
	}
	return moves, err
}

// madeCommit reports whether the move made its commit, and did not just go to one.
func (m move) madeCommit() bool {
	verb, _, _ := strings.Cut(m.action, " ")
	step := strings.TrimSuffix(m.action[strings.LastIndexByte(m.action, '(')+1:], ")")
	return m.detail != "fast-forward" && (strings.HasPrefix(m.detail, "Merge made by") ||
		slices.Contains([]string{"commit", "cherry-pick", "revert", "am"}, verb) ||
		slices.Contains([]string{"pick", "reword", "edit", "squash", "fixup", "continue", "merge"}, step))
}

// tookWorkersCommits reports whether the move is a merge of a parallel run, which names its commit in full.
func (m move) tookWorkersCommits() bool { return m.action == "merge "+m.commit }

// arrival is a commit that HEAD has gained, with the move that first brought it into reach, if the reflog has that.
type arrival struct {
	id, author, label string
	parents           []string
	by                move
}

func (a arrival) madeHere() bool { return a.id == a.by.commit && a.by.madeCommit() }

// arrivals lists the commits that head has gained since a checkpoint, newest first.
func (r *Repo) arrivals(then loop.Checkpoint, head string) (gained []*arrival, hasReflog bool, err error) {
	if head == "" || head == then.Head {
		return nil, true, nil
	}
	args := []string{"log", "--no-show-signature", "--format=%H%x09%P%x09%ae%x09%h %s", head}
	if then.Head != "" {
		args = append(args, "^"+then.Head)
	}
	lines, err := r.user.Lines(append(args, "--")...)
	if err != nil {
		return nil, false, err
	}
	moves, err := r.movesSince(then)
	if ref := "refs/heads/" + then.Branch; isLoopsOwn(r.worktree()) && then.Branch != "" {
		// It may have been removed and made again, which only its branch's reflog outlives.
		earlier, _ := r.lastMoves(ref, r.reflogLength(ref))
		moves = append(earlier, moves...)
	}
	unplaced := map[string]*arrival{}
	for _, line := range lines {
		f := strings.SplitN(line, "\t", 4)
		unplaced[f[0]] = &arrival{id: f[0], parents: strings.Fields(f[1]), author: f[2], label: f[3]}
		gained = append(gained, unplaced[f[0]])
	}
	for _, m := range moves {
		for reached := []string{m.commit}; len(reached) > 0; reached = reached[1:] {
			if commit := unplaced[reached[0]]; commit != nil {
				delete(unplaced, commit.id)
				commit.by, reached = m, append(reached, commit.parents...)
			}
		}
	}
	return gained, len(moves) > 0, err
}

// othersCommits lists, by hash and subject, the commits that head has gained since a checkpoint and that
// were not made in this checkout, under the user's name, since then.
func (r *Repo) othersCommits(then loop.Checkpoint, head string) (others []string, err error) {
	gained, hasReflog, err := r.arrivals(then, head)
	if len(gained) == 0 {
		return nil, err
	}
	if !hasReflog {
		others = []string{"so it seems, for git has no reflog to show whose these are"}
	}
	user := r.userEmail()
	for _, commit := range gained {
		byUser := user == "" || strings.EqualFold(commit.author, user) || commit.author == git.OwnEmail
		if ours := commit.by.tookWorkersCommits() || commit.madeHere() && byUser; !ours {
			others = append(others, commit.label)
		}
	}
	return others, err
}

// pulled returns what came from another repository since a checkpoint: by a pull, or from a remote's branch.
// A merge of a local branch is not that, since an agent may have worked on it in another work tree.
func (r *Repo) pulled(then loop.Checkpoint, head string) (steps []Step) {
	gained, _, _ := r.arrivals(then, head)
	gained = slices.DeleteFunc(gained, func(commit *arrival) bool {
		return commit.by.commit == "" || commit.madeHere() || commit.by.tookWorkersCommits()
	})
	if len(gained) == 0 || then.Head == "" {
		return nil
	}
	local, err := r.user.Lines("rev-list", head, "--not", then.Head, "--remotes", "--")
	gained = slices.DeleteFunc(gained, func(commit *arrival) bool {
		words := strings.Fields(commit.by.action)
		byPull := slices.Index(words, "pull") == 0 && !slices.Contains(words, ".")
		return !byPull && (err != nil || slices.Contains(local, commit.id))
	})
	built := map[string]bool{}
	for _, commit := range gained {
		for _, parent := range commit.parents {
			built[parent] = true
		}
	}
	for _, commit := range slices.Backward(gained) {
		if built[commit.id] {
			continue
		}
		if from, found := r.startOfPull(commit, gained); found {
			if step, err := r.StepBetween(from, commit.id); err == nil {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// startOfPull is the latest commit below a pulled one that was not pulled with it.
func (r *Repo) startOfPull(tip *arrival, pulled []*arrival) (string, bool) {
	args := []string{"merge-base", tip.id}
	isPulled := map[string]bool{}
	for _, commit := range pulled {
		isPulled[commit.id] = true
	}
	for _, commit := range pulled {
		below := slices.DeleteFunc(slices.Clone(commit.parents), func(id string) bool { return isPulled[id] })
		args = append(args, below...)
	}
	from, err := r.user.Run(args...)
	return from, err == nil
}

// userEmail is the address that the user gave git, or empty.
func (r *Repo) userEmail() string {
	identity, _ := r.user.Run("-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")
	_, email, _ := strings.Cut(identity, "<")
	email, _, _ = strings.Cut(email, ">")
	return email
}

// Contains reports whether a commit is in the history of another. Every history has the empty commit.
func (r *Repo) Contains(head, commit string) bool {
	return commit == "" || commit == head || r.user.Contains(head, commit)
}

// LeftUnmerged reports whether commits were made here since a checkpoint that head does not have.
func (r *Repo) LeftUnmerged(then loop.Checkpoint, head string) bool {
	moves, _ := r.movesSince(then)
	return slices.ContainsFunc(moves, func(m move) bool { return m.madeCommit() && !r.Contains(head, m.commit) })
}

// MovedSince reports whether git has done more than commit since a checkpoint: a reset, stash, checkout or rebase.
func (r *Repo) MovedSince(then loop.Checkpoint) bool {
	moves, _ := r.movesSince(then)
	at := then.Head
	for _, m := range moves {
		verb, _, _ := strings.Cut(m.action, " ")
		// A checkout that stays on its commit only makes a branch.
		if verb == "reset" || m.commit != at && slices.Contains([]string{"checkout", "branch", "rebase"}, verb) {
			return true
		}
		at = m.commit
	}
	return false
}

// Stashes counts the entries of the stash.
func (r *Repo) Stashes() int { return r.reflogLength("refs/stash") }

// HasOthersCommits reports whether head has gained commits since a checkpoint that were made elsewhere.
func (r *Repo) HasOthersCommits(then loop.Checkpoint, head string) bool {
	others, err := r.othersCommits(then, head)
	return err != nil || len(others) > 0
}
