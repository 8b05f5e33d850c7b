package work

import (
	"cmp"
	"errors"
	"os/exec"
	"slices"
	"strings"

	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/secret"
)

// Private says what no commit may have: the credentials that the user has not allowed, and whatever Has picks.
// Files are named from the project's root, as are those of a Commit, and may lie outside it.
type Private struct {
	// Secrets has this copy of the project as its first folder.
	Secrets *secret.Filter
	Allowed loop.Credentials
	// Has may be nil.
	Has func(name string) bool
}

// Credentials picks those among some files.
func (p Private) Credentials(names []string) []string {
	return slices.DeleteFunc(sortedSet(names), func(name string) bool {
		return p.Allowed.Allows(name) || !p.Secrets.IsCredential(name)
	})
}

func (p Private) has(name string) bool { return p.Has != nil && p.Has(name) }

// among picks all that is private among some files.
func (p Private) among(names []string) []string {
	credentials := newPathSet(p.Credentials(names))
	return slices.DeleteFunc(sortedSet(names), func(name string) bool { return !credentials[name] && !p.has(name) })
}

// Commit asks for a commit on top of HEAD. Of what is staged, it takes nothing that it does not name.
type Commit struct {
	Private
	Message string
	// Files go in as they are on disk, but for those that git ignores, and repositories of their own.
	Files []string
	// Checked, unless they are among those, go in as the checkpoint named At has them, even if they have changed since.
	Checked []string
	At      string
	// Contents go in as given, for files that HEAD has.
	Contents map[string][]byte
	// Branch, if set, is moved to the result in place of the present one, even if that is HEAD.
	Branch string
	// Amend joins it to HEAD's commit, and keeps that message.
	Amend bool
	// Unsigned is for a commit that must not wait for the user's key.
	Unsigned bool
	// Hooks, if set, runs `git commit` for us, as the user would. Otherwise no hook sees the commit.
	Hooks func(*exec.Cmd)
	// Fallback, if set, is tried if the hooks take the work and refuse its Message.
	Fallback string
}

// Made is what came of a Commit.
type Made struct {
	// ID is HEAD's own if no file differs from HEAD.
	ID string
	// Withheld are the credentials that were left out.
	Withheld []string
	// MessageRefused means that a commit failed once its pre-commit hook had passed.
	MessageRefused bool
}

// ErrNotCommitted means that Commit.Hooks ran `git commit`, and that made none.
var ErrNotCommitted = errors.New("git made no commit")

// Commit makes every commit of a loop's work. It changes no file.
func (r *Repo) Commit(s loop.State, c Commit) (made Made, err error) {
	if c.Branch == "" {
		if what := r.user.Unfinished(); what != "" {
			return made, errors.New("a " + what + " is under way")
		}
	}
	names := slices.DeleteFunc(slices.Concat(c.Files, c.Checked), c.has)
	made.Withheld = c.Credentials(names)
	names = slices.DeleteFunc(names, newPathSet(made.Withheld).covers)
	status, err := r.user.Status("--ignored=matching", "--ignore-submodules=none")
	if err != nil {
		return made, err
	}
	head := status.Head
	draft, err := r.newDraft(head)
	defer draft.discard()
	if err != nil {
		return made, err
	}
	before, errAdd := draft.add(status, r.ToTop(names...))
	errPut := draft.put(c.Contents)
	tree, errTree := draft.heldToCheckpoint(s, c, names)
	files, err := r.user.Changed(r.orNothing(head), tree)
	if err = cmp.Or(errAdd, errPut, errTree, err); err != nil {
		return made, err
	}

	made.ID, c.Message = head, c.Secrets.Hide(c.Message)
	switch {
	case len(files) == 0 && c.Branch != "":
		return made, r.SetBranch(c.Branch, head)
	case len(files) == 0:
		// A kill may have come between an earlier commit of these and its entry in the index.
		files = slices.DeleteFunc(r.ToTop(names...), func(name string) bool { return head == "" || !before[name] })
	case c.Hooks == nil:
		parents := strings.Fields(head)
		if c.Amend {
			c.Message, parents = r.lastMessage(), []string{head + "^"}
		}
		if made.ID, err = r.commitTree(c, tree, parents...); err == nil {
			err = r.advance(c, head, made.ID)
		}
	default:
		if made.MessageRefused = draft.runHooks(c, head); r.Head() == head {
			return made, ErrNotCommitted
		}
		// It is made, even if a post-commit hook then failed or hung.
		files, err = draft.dropAdditions(head, files, before)
		made.ID = r.Head()
	}
	if err != nil || c.Branch != "" && c.Branch != status.Branch {
		return made, err
	}
	return made, r.resetIndex("HEAD", files)
}

// commitTree makes each commit that no hook sees. It is on no branch until advance.
func (r *Repo) commitTree(c Commit, tree string, parents ...string) (string, error) {
	if c.Unsigned {
		return r.user.CommitTree(tree, c.Message, parents...)
	}
	return r.user.Signing().CommitTree(tree, c.Message, parents...)
}

// advance moves a Commit's branch to a commit. The present branch must still be at head.
func (r *Repo) advance(c Commit, head, commit string) error {
	move := []string{"HEAD", commit, head}
	if c.Branch != "" {
		move = []string{"refs/heads/" + c.Branch, commit}
	} else if commit == "" {
		move = []string{"-d", "HEAD", head}
	}
	subject, _, _ := strings.Cut(c.Message, "\n")
	return r.user.Do(append([]string{"update-ref", "-m", "commit: " + subject}, move...)...)
}

func (r *Repo) lastMessage() string {
	message, _ := r.user.Run("log", "-1", "--no-show-signature", "--format=format:%B")
	return message
}

// resetIndex gives some files, in the user's index, the content that they have in a commit.
func (r *Repo) resetIndex(commit string, files []string) error {
	r.awaitIndex()
	return r.user.ResetPaths(commit, files)
}

// Uncommit moves the branch back to the parent of its last commit, which is empty for the first. The files stay.
func (r *Repo) Uncommit(parent string) error {
	head := r.Head()
	files, err := r.user.Changed(r.orNothing(parent), head)
	if err == nil {
		err = r.advance(Commit{Message: "taken back"}, head, parent)
	}
	if err != nil {
		return err
	}
	return r.resetIndex(r.orNothing(parent), files)
}

// AfterKill clears up after a commit on parent that was cut short. It reports whether that is still to be made.
func (r *Repo) AfterKill(parent, message string) (unmade bool) {
	subject, _, _ := strings.Cut(message, "\n")
	r.user.ClearTreeLocks()
	head := r.Head()
	if head != parent && strings.Contains(r.lastMessage(), subject) {
		files, _ := r.user.Changed(r.orNothing(parent), head)
		// If this fails, the next commit puts the index right.
		_ = r.resetIndex(head, files)
	}
	return head == parent
}

// HasCommitHook reports whether a hook could refuse a commit, or change it.
func (r *Repo) HasCommitHook() bool { return git.In(r.top).HasCommitHook() }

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
