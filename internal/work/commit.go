package work

import (
	"cmp"
	"errors"
	"os/exec"
	"path"
	"path/filepath"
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
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
		return p.Allowed.Allows(name) || !p.Secrets.IsCredential(name)
	})
}

func (p Private) has(name string) bool { return p.Has != nil && p.Has(name) }

// Commit asks for a commit on top of HEAD. Of what is staged, it takes nothing that it does not name.
type Commit struct {
	Private
	Message string
	// Files go in as they are on disk, but for those that git ignores, and repositories of their own.
	Files []string
	// Checked, unless they are among those, go in as the checkpoint named At has them, even if they have changed since.
	Checked []string
	At      string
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
	repo := git.In(r.top)
	if what := repo.Unfinished(); what != "" && c.Branch == "" {
		return made, errors.New("a " + what + " is under way")
	}
	names := slices.DeleteFunc(slices.Concat(c.Files, c.Checked), c.has)
	made.Withheld = c.Credentials(names)
	names = slices.DeleteFunc(names, newPathSet(made.Withheld).covers)
	head := r.Head()
	draft, err := r.newDraft(head)
	defer draft.discard()
	if err != nil {
		return made, err
	}
	before, err := draft.add(r.inWorkTree(names))
	if err == nil {
		err = draft.holdToCheckpoint(s, c, names)
	}
	if err != nil {
		return made, err
	}
	tree, treeErr := draft.WriteTree()
	files, err := repo.Changed(r.orNothing(head), tree)
	if err = cmp.Or(treeErr, err); err != nil {
		return made, err
	}

	made.ID, c.Message = head, c.Secrets.Hide(c.Message)
	switch {
	case len(files) == 0 && c.Branch != "":
		return made, repo.Do("update-ref", "refs/heads/"+c.Branch, head)
	case len(files) == 0:
		return made, nil
	case c.Hooks == nil:
		parents := strings.Fields(head)
		if c.Amend {
			c.Message, parents = r.lastMessage(), []string{head + "^"}
		}
		made.ID, err = r.commitTree(c, tree, head, parents)
	default:
		if made.MessageRefused = draft.runHooks(c, head); r.Head() == head {
			return made, ErrNotCommitted
		}
		// It is made, even if a post-commit hook then failed or hung.
		files, err = draft.dropAdditions(head, files, before)
		made.ID = r.Head()
	}
	if err != nil || c.Branch != "" && c.Branch != r.Branch() {
		return made, err
	}
	return made, r.resetIndex("HEAD", files)
}

func (r *Repo) commitTree(c Commit, tree, head string, parents []string) (string, error) {
	repo := git.In(r.top).AsTheUser()
	repo.Sign = repo.Sign && !c.Unsigned
	commit, err := repo.CommitTree(tree, c.Message, parents...)
	if err != nil {
		return "", err
	}
	move := []string{"HEAD", commit, head}
	if c.Branch != "" {
		move = []string{"refs/heads/" + c.Branch, commit}
	}
	subject, _, _ := strings.Cut(c.Message, "\n")
	return commit, repo.Do(append([]string{"update-ref", "-m", "commit: " + subject}, move...)...)
}

func (r *Repo) lastMessage() string {
	message, _ := git.In(r.top).Run("log", "-1", "--no-show-signature", "--format=format:%B")
	return message
}

// resetIndex gives some files, in the user's index, the content that they have in a commit.
func (r *Repo) resetIndex(commit string, files []string) error {
	r.awaitIndex()
	return git.In(r.top).ResetPaths(commit, files)
}

// inWorkTree names some files from the top of the work tree, and drops those outside it.
func (r *Repo) inWorkTree(names []string) (paths []string) {
	for _, name := range names {
		if full := path.Join(r.prefix, filepath.ToSlash(name)); filepath.IsLocal(full) && !filepath.IsAbs(name) {
			paths = append(paths, full)
		}
	}
	return paths
}

// holdToCheckpoint follows add. A file that differs from the checkpoint by now may have been added so.
func (d draft) holdToCheckpoint(s loop.State, c Commit, names []string) error {
	wanted, onDisk := newPathSet(names), newPathSet(c.Files)
	unheld := func(name string) bool { return !wanted[name] || onDisk[name] }
	edited, err := d.repo.EditedSince(s, c.At, slices.DeleteFunc(slices.Clone(c.Checked), unheld))
	for name, file := range edited {
		if !c.Allowed.Allows(name) && c.Secrets.Hide(file.Content) != file.Content {
			return errors.New(name + " held a secret when it was checked, and has changed since")
		}
		err = cmp.Or(err, d.put(path.Join(d.repo.prefix, name), file))
	}
	return err
}

// Uncommit moves the branch back to the parent of its last commit, which is empty for the first. The files stay.
func (r *Repo) Uncommit(parent string) error {
	repo := git.In(r.top)
	files, err := repo.Changed(r.orNothing(parent), "HEAD")
	move := []string{"update-ref", "-m", "commit: taken back", "HEAD", parent}
	if parent == "" {
		move = []string{"update-ref", "-d", "HEAD"}
	}
	if err == nil {
		err = repo.Do(move...)
	}
	if err != nil {
		return err
	}
	return r.resetIndex(r.orNothing(parent), files)
}

// AfterKill clears up after a commit on parent that was cut short. It reports whether that is still to be made.
func (r *Repo) AfterKill(parent, message string) (unmade bool) {
	subject, _, _ := strings.Cut(message, "\n")
	repo := git.In(r.top)
	repo.ClearTreeLocks()
	head := r.Head()
	if head != parent && strings.Contains(r.lastMessage(), subject) {
		files, _ := repo.Changed(r.orNothing(parent), head)
		// If this fails, the next commit puts the index right.
		_ = r.resetIndex(head, files)
	}
	return head == parent
}

// HasCommitHook reports whether a hook could refuse a commit, or change it.
func (r *Repo) HasCommitHook() bool { return git.Repo{Command: git.In(r.top)}.HasCommitHook() }
