package work

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/text"
)

// OpenForMerges is Open for a repository in which parallel work can be merged.
func OpenForMerges(root string) (*Repo, error) {
	r, err := Open(root)
	if err != nil || r.Head() == "" {
		return nil, cmp.Or(git.Distrusted(err),
			text.Error("parallel work needs a git repository with a commit", "Run git init and git commit first"))
	}
	if err := r.user.Do("merge-tree", "--write-tree", "HEAD", "HEAD"); err != nil {
		return nil, text.Hint(fmt.Errorf("parallel work needs git 2.38 or later (%w)", err), "Upgrade git")
	}
	return r, nil
}

// Merge returns a commit that adds the change from base to tip onto head, or a Conflict. It moves no branch.
func (r *Repo) Merge(head, base, tip, subject string) (string, error) {
	return r.user.Merge(head, base, tip, subject)
}

// MergeOwn is Merge, signed as the user's commits are, for only those commits that do not have our message.
func (r *Repo) MergeOwn(head, base, tip, subject, ours string) (string, error) {
	lines, err := r.user.Lines("log", "--topo-order", "--no-merges", "--no-show-signature", "--format=%H %s",
		base+".."+tip, "--")
	for _, line := range lines {
		// One that was carried over from an older base would take back what has been committed since.
		commit, title, _ := strings.Cut(line, " ")
		if !strings.HasPrefix(ours+"\n", title+"\n") && r.Contains(commit, base) {
			return r.user.Signing().Merge(head, base, commit, subject)
		}
	}
	return head, err
}

// FastForward moves the branch to a commit that changes some files, and the shared ones, which stay as they are on
// disk. now is a checkpoint of the present files. It returns what saveUnusual does.
func (r *Repo) FastForward(now Checkpoint, commit string, files, shared []string) (
	undo string, unusual []string, err error,
) {
	if undo, unusual, err = r.saveUnusual(now, files); err == nil {
		// Git leaves alone a file that is staged already.
		err = r.Stage(commit, shared)
	}
	if err != nil {
		return "", nil, err
	}
	err = r.user.Do("merge", "-q", "--ff-only", "--no-verify-signatures", "--no-autostash", "--no-overwrite-ignore",
		commit)
	if err != nil {
		err = text.Hint(fmt.Errorf("your changes are in the way of a merge (%w)", err), "Commit or stash them first")
	}
	return undo, unusual, err
}

// Stage gives some files, in the index alone, the content that they have in a commit.
func (r *Repo) Stage(commit string, names []string) error {
	return r.resetIndex(commit, r.ToTop(names...))
}

// CheckOut gives a fork of ours the files of one commit, whatever it had, and puts its HEAD at another.
func CheckOut(top, files, head string) error {
	err := git.In(top).Do("checkout", "-q", "--force", "--detach", files)
	if err != nil || head == files {
		return err
	}
	return git.In(top).Do("reset", "-q", "--soft", head)
}

// Clean removes the untracked files in a fork of ours, but for some paths and what git ignores.
func Clean(top string, keep []string) error {
	args, literal := []string{"clean", "-fdq"}, strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	for _, name := range keep {
		args = append(args, "-e", "/"+literal.Replace(name))
	}
	return git.In(top).Do(args...)
}

// ClearTreeLocks removes the locks that a killed git left on the work tree in a folder, and on its branch.
func ClearTreeLocks(dir string) { git.In(dir).ClearTreeLocks() }

// ClearBranchLocks does so for some other branches.
func (r *Repo) ClearBranchLocks(branches []string) {
	r.user.ClearLocks(append(prefixed("refs/heads/", branches), "packed-refs")...)
}

// manifestRef starts the name of a bundle's one ref. That commit's message is the manifest, and its parents hold all
// the work.
const manifestRef = "refs/ralph-loop-shard/"

// WriteBundle writes a file with a loop's manifest, and all that HEAD and some tips have gained since origin.
func (r *Repo) WriteBundle(file, loopID, manifest, origin string, tips []string) error {
	commit, err := r.user.CommitTree("HEAD^{tree}", manifest, append([]string{"HEAD"}, tips...)...)
	if err != nil {
		return err
	}
	ref := manifestRef + loopID
	defer func() { _ = r.user.Do("update-ref", "-d", ref) }()
	_ = os.Remove(file + ".tmp")
	err = cmp.Or(r.user.Do("update-ref", ref, commit), os.MkdirAll(filepath.Dir(file), 0o755),
		r.user.Do("bundle", "create", "-q", file+".tmp", ref, "HEAD", "^"+origin))
	if err != nil {
		return err
	}
	return disk.Rename(file+".tmp", file)
}

// ReadBundle takes a bundle's commits into the repository, and returns its manifest.
func (r *Repo) ReadBundle(file string) (manifest string, err error) {
	heads, err := r.user.Lines("bundle", "unbundle", file)
	if err != nil {
		return "", text.Hint(fmt.Errorf("cannot read %s: %w", file, err),
			"Merge in a clone that has the commit which the shards started from")
	}
	for _, line := range heads {
		if commit, ref, _ := strings.Cut(line, " "); strings.HasPrefix(ref, manifestRef) {
			manifest, _ = r.user.Run("show", "-s", "--no-show-signature", "--format=%B", commit)
		}
	}
	return manifest, nil
}
