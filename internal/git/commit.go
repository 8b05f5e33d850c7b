package git

import (
	"cmp"
	"errors"
	"strings"
)

// ResetPaths gives some paths, in the index, the content that they have in a commit.
func (c Command) ResetPaths(commit string, paths []string) error {
	return c.OnPaths(paths, "reset", "-q", commit)
}

// RestorePaths is ResetPaths for the files on disk too.
func (c Command) RestorePaths(commit string, paths []string) error {
	return c.OnPaths(paths, "restore", "-q", "--staged", "--worktree", "--source", commit)
}

// OnPaths runs a command on any number of files and folders. Given none it does nothing, where git would act on all.
func (c Command) OnPaths(paths []string, args ...string) error {
	if len(paths) == 0 {
		return nil
	}
	list := ":(literal)" + strings.Join(paths, "\x00:(literal)")
	return c.WithInput(list).Do(append(args, "--pathspec-from-file=-", "--pathspec-file-nul")...)
}

// WithIdentity returns the command as it is if the user has told git who they are, and else AsUs.
func (c Command) WithIdentity() Command {
	if c.Do("var", "GIT_COMMITTER_IDENT") != nil || c.Do("var", "GIT_AUTHOR_IDENT") != nil {
		return c.AsUs()
	}
	return c
}

// Signing returns the command so that CommitTree signs, if the user has asked git for that.
func (c Command) Signing() Command {
	signs, _ := c.Run("config", "--bool", "commit.gpgSign")
	c.sign = signs == "true"
	return c
}

// WriteTree stores the index as a tree. Without --missing-ok, a partial clone would fetch every file for that.
func (c Command) WriteTree() (string, error) { return c.Run("write-tree", "--missing-ok") }

// CommitTree returns a new commit, with the name that WithIdentity gives, and moves no branch.
func (c Command) CommitTree(tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	if c.sign {
		args[1] = "--gpg-sign"
	}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	commit, err := c.WithInput(message + "\n").Run(args...)
	if err != nil {
		if named := c.WithIdentity(); len(named.Env) > len(c.Env) {
			return named.WithInput(message + "\n").Run(args...)
		}
	}
	return commit, err
}

// Conflict lists the files that two changes both touch.
type Conflict []string

func (c Conflict) Error() string { return "a conflict in " + strings.Join(c, ", ") }

// Merge returns a commit that adds the change from base to tip onto head, or a Conflict. It touches
// no work tree and moves no branch.
func (c Command) Merge(head, base, tip, subject string) (string, error) {
	if changed, err := c.Changed(base, tip); err != nil || len(changed) == 0 {
		return head, err
	}
	if common, _ := c.Run("merge-base", head, tip); common == base {
		if head == base {
			return tip, nil
		}
		return c.commitMerged(head, tip, "Merge "+subject, head, tip)
	}
	// The tip's history holds work that is not ours to take, so both sides are grafted onto base.
	ours, oursErr := c.CommitTree(head+"^{tree}", "ours", base)
	theirs, err := c.CommitTree(tip+"^{tree}", "theirs", base)
	if err := cmp.Or(oursErr, err); err != nil {
		return "", err
	}
	messages, _ := c.Run("log", "--reverse", "--no-merges", "--format=%B", base+".."+tip)
	return c.commitMerged(ours, theirs, cmp.Or(strings.TrimSpace(messages), subject), head)
}

func (c Command) commitMerged(ours, theirs, message string, parents ...string) (string, error) {
	fields, err := c.List("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	switch {
	case len(fields) == 0:
		return "", cmp.Or(err, errors.New("git merge-tree printed no tree"))
	case err != nil:
		return "", Conflict(fields[1:])
	}
	return c.CommitTree(fields[0], message, parents...)
}
