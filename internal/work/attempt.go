package work

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/secret"
)

// SaveAttempt is Mark for work that was done in a fork, from the commit base to tip. It branches off the timeline:
// all else in which base differs from the loop's last checkpoint is the user's.
func (r *Repo) SaveAttempt(s loop.State, name, base, tip string) (loop.Checkpoint, error) {
	last, err := r.store.read(s.ID, s.Progress.Last.Name)
	if err != nil {
		return loop.Checkpoint{}, err
	}
	step, err := r.StepBetween(base, tip)
	if err == nil && r.prefix != "" && r.whole().store.exists() {
		_, err = r.whole().SaveAttempt(s, name, base, tip)
	}
	if err != nil {
		return loop.Checkpoint{}, err
	}
	c := Checkpoint{Checkpoint: last.Checkpoint, Loop: s.ID, Moment: s.Moment(), saved: time.Now()}
	c.Name, c.Tree, c.Head, c.excluded = name, step.To, tip, last.excluded
	c.others = withTurn(last.others, turn{Step: Step{last.Tree, step.From}})
	return c.Checkpoint, r.store.write(c)
}

// MarkMerged is Mark after a merge that wrote some files. Any other change is the user's.
func (r *Repo) MarkMerged(s loop.State, name string, since Checkpoint, files []string) (Checkpoint, error) {
	now, err := r.Mark(s, name, since, Agent)
	if err != nil {
		return now, err
	}
	changed, err := r.changedPaths(since.Tree, now.Tree)
	if err != nil || len(slices.DeleteFunc(changed, newPathSet(files).covers)) == 0 {
		return now, err
	}
	merged, err := r.WithFilesOf(s.ID, since.Checkpoint, now.Checkpoint, files)
	if err != nil {
		return now, err
	}
	since.Tree = merged.Tree
	view, ours, errOurs := r.widest(s.ID, name)
	now, err = r.Mark(s, name, since, User)
	_, all, errAll := r.widest(s.ID, name)
	if err = cmp.Or(err, errOurs, errAll); err != nil {
		return now, err
	}
	// What the merge left uncommitted, such as the plan's marks, has not become the user's with that.
	for _, file := range files {
		file = strings.TrimPrefix(path.Join(r.prefix, file), view.prefix)
		all.own(file, ours.owners[file])
	}
	return now, view.store.write(all)
}

// Prepared has a fingerprint of each file and repository that was uncommitted in a fork before its agent began.
type Prepared map[string]string

// NotePrepared is called once --setup has run. Unlike a checkpoint, it reads no committed file.
func (r *Repo) NotePrepared() (Prepared, error) {
	kinds, err := r.user.Uncommitted("--ignored=matching")
	found := Prepared{}
	for name, kind := range kinds {
		if name = r.FromTop(name)[0]; kind != git.Ignored || secret.HoldsVariables(name) {
			found[name] = fingerprintOf(r.onDisk(name))
		}
	}
	return found, err
}

// Has reports whether a file is still as it was prepared.
func (p Prepared) Has(root, name string) bool {
	then, known := p[name]
	return known && then == fingerprintOf(filepath.Join(root, name))
}

// Attempted is what came of an attempt in a fork.
type Attempted struct {
	Made
	// EnvFiles are those that the agent wrote and git ignores, and Repositories those that it made.
	EnvFiles, Repositories []string
	// LeftBehind means that HEAD lacks commits of the attempt's branch. ID has them, and nothing was committed.
	LeftBehind bool
}

// CommitAttempt commits to c.Branch all that an agent did in a fork since the commit base, but for the files that
// isNoWork picks, even if it has committed them itself.
func (r *Repo) CommitAttempt(s loop.State, c Commit, base string, isNoWork func(name string) bool) (
	a Attempted, err error,
) {
	ref := "refs/heads/" + c.Branch
	if head, branch := r.Position(); head != base || branch != c.Branch {
		if a.ID, _ = r.user.Run("rev-list", "-1", ref, "^"+head, "^"+base); a.ID != "" {
			a.LeftBehind = true
			return a, nil
		}
		if c.Files, err = r.vetCommits(c.Private, ref, base, isNoWork); err != nil {
			return a, err
		}
	}
	kinds, err := r.user.Uncommitted("--ignored=matching")
	if err != nil {
		return a, err
	}
	for _, listed := range slices.Sorted(maps.Keys(kinds)) {
		switch name, kind := r.FromTop(listed)[0], kinds[listed]; {
		case isNoWork(name):
		case kind == git.Ignored && secret.HoldsVariables(listed), path.Base(name) == ".envrc" && c.has(name):
			a.EnvFiles = append(a.EnvFiles, name)
		case kind == git.Untracked && strings.HasSuffix(listed, "/"):
			a.Repositories = append(a.Repositories, name)
		case kind != git.Ignored:
			c.Files = append(c.Files, name)
		}
	}
	a.Made, err = r.Commit(s, c)
	return a, err
}

// vetCommits gives up an agent's own commits if they have anything private, since to remove such a file would leave
// it in the history. Otherwise it restores the files in them that are no work, and returns those.
func (r *Repo) vetCommits(private Private, ref, base string, isNoWork func(string) bool) ([]string, error) {
	touched, err := r.user.List("log", "-z", "--format=", "--name-only", "--no-renames", base+"..HEAD", "--")
	if err != nil {
		return nil, err
	}
	if len(private.among(r.FromTop(touched...))) > 0 {
		return nil, cmp.Or(r.user.Do("update-ref", ref, base), r.user.Do("symbolic-ref", "HEAD", ref))
	}
	changed, err := r.Committed(base, "HEAD")
	restored := slices.DeleteFunc(changed, func(name string) bool { return !isNoWork(name) })
	return restored, cmp.Or(err, r.Discard(restored, "HEAD", base))
}

// WorkBeside names the places beside an attempt's branch, which is at tip, where git has work of its agent's.
func (r *Repo) WorkBeside(branch, tip string) (places []string) {
	if stashes, _ := r.user.Run("stash", "list", "--format=%gs"); strings.Contains(stashes, " "+branch+":") {
		places = append(places, "the stash")
	}
	if r.LeftUnmerged(loop.Checkpoint{}, tip) {
		places = append(places, "commits that are not on its branch")
	}
	return places
}
