package work

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"ralph-loop/internal/loop"
)

// An uncommitted file is owned by the hand that changed it, or else has one of these.
const (
	// Both have changed it: the user and the agent.
	Both Hand = "both"
	// Generated is a tracked file that only the checks have rewritten.
	Generated Hand = "generated"
)

// Uncommitted lists the checkpoint's uncommitted files that have one of some owners.
func (c Checkpoint) Uncommitted(owners ...Hand) []string {
	unsaved := newPathSet(c.excluded)
	return slices.DeleteFunc(slices.Clone(c.dirty), func(name string) bool {
		return unsaved.covers(path.Clean(name)) || !slices.Contains(owners, c.owners[name])
	})
}

// UsersAmong picks the files that had uncommitted work of the user's, saved or not.
func (c Checkpoint) UsersAmong(names []string) []string {
	isUsers := c.IsUsers()
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isUsers(name) })
}

// UsersNow is UsersAmong for a few files as they are, without a new checkpoint. In a run, a commit of the agent's
// does not take one from the user.
func (r *Repo) UsersNow(s loop.State, names []string) []string {
	latest, holder := r.Latest(s)
	whose, _ := r.Whose(s.ID, latest.Name)
	wasUsers := whose.IsUsers()
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		info, err := os.Lstat(r.onDisk(name))
		if editedSince := holder == User && err == nil && isNewer(info, latest.saved); !editedSince && !wasUsers(name) {
			return true
		}
		if holder == Agent && s.Owner.Runner {
			return false
		}
		uncommitted, _ := r.IsUncommitted(name)
		return !uncommitted
	})
}

// UnsavedAmong picks the files that the checkpoint leaves out, such as those that git ignored.
func (c Checkpoint) UnsavedAmong(names []string) []string {
	unsaved := newPathSet(c.excluded)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !unsaved.covers(name) })
}

// IsUsers returns the test by which UsersAmong picks.
func (c Checkpoint) IsUsers() func(name string) bool {
	ownerOf := c.ownerOf()
	return func(name string) bool {
		owner, uncommitted := ownerOf(name)
		return uncommitted && owner.includesUser()
	}
}

func (h Hand) includesUser() bool { return h == User || h == Both }

// ownerOf returns a function that says whose a file is, by its own entry or that of a folder which git ignores.
func (c Checkpoint) ownerOf() func(name string) (owner Hand, uncommitted bool) {
	listed := newPathSet(slices.Concat(c.dirty, c.excluded))
	return func(name string) (Hand, bool) {
		for ; name != "." && name != "/"; name = path.Dir(name) {
			if listed[name] {
				return c.owners[name], true
			}
		}
		return User, false
	}
}

func (t *timeline) own(name string, owner Hand) {
	if owner == User {
		delete(t.owners, name)
	} else if t.owners != nil {
		t.owners[name] = owner
	}
}

// findOwners works out whose each uncommitted file is, after one hand has made some changes.
func (now *snapshot) findOwners(since Checkpoint, changes []difference, by Hand) {
	ownerOf, untracked := since.ownerOf(), newPathSet(now.status.untracked)
	changed, usersGone := map[string]difference{}, map[string]bool{}
	for _, d := range changes {
		changed[d.path] = d
		if owner, uncommitted := ownerOf(d.path); d.to.absent() && uncommitted && owner.includesUser() {
			usersGone[d.from.id()] = true
		}
	}
	// A folder that git has begun to ignore may have files of the user's.
	hasUsers := pathSet{}
	for _, name := range since.UsersAmong(slices.Concat(since.dirty, since.excluded)) {
		for ; name != "." && !hasUsers[name]; name = path.Dir(name) {
			hasUsers[name] = true
		}
	}
	now.owners = map[string]Hand{}
	for name := range newPathSet(slices.Concat(now.dirty, now.excluded)) {
		hand := by
		if by == Checks && !untracked[name] {
			hand = Generated
		}
		owner, known := ownerOf(name)
		d, isChanged := changed[name]
		renamed := isChanged && d.from.absent() && usersGone[d.to.id()]
		switch {
		case !known && (renamed || hasUsers[name]):
			owner = User.then(hand)
		case !known:
			owner = hand
		case isChanged:
			owner = owner.then(hand)
		}
		now.own(name, owner)
	}
}

// then is whose a file is once another hand has changed it too. What we run takes no file from the user or the agent.
func (h Hand) then(next Hand) Hand {
	switch {
	case h == Both, h == User && next == Agent, h == Agent && next == User:
		return Both
	case h == User, h == Agent, h == Generated && next != User && next != Agent:
		return h
	}
	return next
}

// Whose reads a checkpoint for asking whose the uncommitted files are, in the whole work tree.
func (r *Repo) Whose(loopID, name string) (Checkpoint, error) {
	view, c, err := r.widest(loopID, name)
	owners := map[string]Hand{}
	for _, names := range [][]string{c.dirty, c.excluded} {
		for i, name := range names {
			names[i] = r.fromRoot(view, name)
			owners[names[i]] = c.owners[filepath.ToSlash(filepath.Clean(name))]
		}
	}
	c.owners = owners
	return c, err
}
