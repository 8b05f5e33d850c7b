package runner

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/checkpoint"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
)

// repo is the project's git repository, seen from its main work tree.
type repo struct {
	// top is the work tree's root, and prefix leads from there to the project's.
	top, prefix string
	// identified means that the user has told git who they are.
	identified bool
}

func openRepo(root string) (*repo, error) {
	out, err := git.In(root).Run("rev-parse", "--show-toplevel", "--show-prefix", "HEAD")
	lines := strings.Split(out, "\n")
	if err != nil || len(lines) != 3 {
		return nil, errors.New("parallel work needs a git repository with a commit\nRun git init and git commit first")
	}
	r := &repo{top: lines[0], prefix: lines[1]}
	if _, err := r.git("merge-tree", "--write-tree", "HEAD", "HEAD"); err != nil {
		return nil, fmt.Errorf("parallel work needs git 2.38 or later (%w)\nUpgrade git", err)
	}
	_, err = git.In(root).Run("var", "GIT_COMMITTER_IDENT")
	r.identified = err == nil
	return r, nil
}

func (r *repo) git(args ...string) (string, error) { return r.gitIn(r.top, "", args...) }

func (r *repo) gitIn(dir, input string, args ...string) (string, error) {
	command := git.In(dir).WithInput(input)
	if !r.identified {
		command = command.AsUs()
	}
	return command.Run(args...)
}

// onPaths runs a command that takes pathspecs on exactly these paths, however many and however odd.
func (r *repo) onPaths(dir string, paths []string, args ...string) error {
	if len(paths) == 0 {
		return nil
	}
	var input strings.Builder
	for _, name := range paths {
		input.WriteString(":(literal)" + name + "\x00")
	}
	_, err := r.gitIn(dir, input.String(), append(args, "--pathspec-from-file=-", "--pathspec-file-nul")...)
	return err
}

// list runs a command that prints NUL-terminated names.
func (r *repo) list(dir string, args ...string) ([]string, error) {
	out, err := r.gitIn(dir, "", args...)
	return git.SplitList(out), err
}

func (r *repo) head() (string, error) { return r.git("rev-parse", "HEAD") }

func (r *repo) commit(tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return r.gitIn(r.top, message+"\n", args...)
}

func (r *repo) differs(from, to string) ([]string, error) {
	return r.list(r.top, "diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to)
}

// conflict lists the files that two changes both touch.
type conflict []string

func (c conflict) Error() string { return "it conflicts with work merged since, in " + loop.List(c) }

// combine returns a commit that adds the change from base to tip onto head, or a conflict. It touches
// no work tree and moves no branch.
func (r *repo) combine(head, base, tip, subject string) (string, error) {
	if changed, err := r.differs(base, tip); err != nil || len(changed) == 0 {
		return head, err
	}
	if common, _ := r.git("merge-base", head, tip); common == base {
		if head == base {
			return tip, nil
		}
		tree, err := r.mergeTrees(head, tip)
		if err != nil {
			return "", err
		}
		return r.commit(tree, "Merge "+subject, head, tip)
	}
	// The tip's history holds work that is not ours to take, so both sides are grafted onto base.
	ours, err := r.commit(head+"^{tree}", "ours", base)
	if err != nil {
		return "", err
	}
	theirs, err := r.commit(tip+"^{tree}", "theirs", base)
	if err != nil {
		return "", err
	}
	tree, err := r.mergeTrees(ours, theirs)
	if err != nil {
		return "", err
	}
	messages, _ := r.git("log", "--reverse", "--no-merges", "--format=%B", base+".."+tip)
	if strings.TrimSpace(messages) == "" {
		messages = subject
	}
	return r.commit(tree, strings.TrimSpace(messages), head)
}

func (r *repo) mergeTrees(ours, theirs string) (string, error) {
	fields, err := r.list(r.top, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	switch {
	case len(fields) == 0:
		return "", cmp.Or(err, errors.New("git merge-tree printed no tree"))
	case err != nil:
		return "", conflict(fields[1:])
	}
	return fields[0], nil
}

// inTree turns a path from the project's root into one from top, or "" if it leads outside.
func (r *repo) inTree(name string) string {
	if filepath.IsAbs(name) {
		name, _ = filepath.Rel(filepath.Join(r.top, r.prefix), name)
	}
	if name = path.Join(r.prefix, filepath.ToSlash(name)); !filepath.IsLocal(name) || name == path.Clean(r.prefix) {
		return ""
	}
	return name
}

// refuseUncommitted returns an error if the project has changes that workers would not see. The owned
// files are exempt, since workers get copies of them, and so is what the checks left.
func (r *repo) refuseUncommitted(root string, source *loop.QueueSource, residue fileHashes) error {
	project, err := checkpoint.Open(root)
	if err != nil {
		return err
	}
	dirty, err := project.Dirty()
	owned := r.sharedFilesOf(source)
	dirty = slices.DeleteFunc(dirty, func(name string) bool {
		return slices.Contains(owned.paths(), r.inTree(name)) || strings.HasSuffix(name, bundleExtension) || r.isCheckOutput(residue, r.inTree(name))
	})
	if err == nil && len(dirty) > 0 {
		err = fmt.Errorf("there are uncommitted changes, in %s\nCommit or stash them first, since work starts from the last commit", loop.List(dirty))
	}
	return err
}
