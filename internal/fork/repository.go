package fork

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/text"
)

// repository is the user's.
type repository struct {
	top string
	// prefix leads from top to the project's root. It is empty, or ends with a slash.
	prefix                    string
	gitDir, commonDir, format string
}

func findRepository(root string) (repository, error) {
	lines, err := git.In(root).Lines("rev-parse",
		"--show-toplevel", "--show-prefix", "--absolute-git-dir", "--git-common-dir", "--show-object-format")
	if err != nil || len(lines) != 5 {
		return repository{}, text.Error("the project is not in a git repository", "Run `git init` in it")
	}
	r := repository{filepath.Clean(lines[0]), lines[1], lines[2], lines[3], lines[4]}
	r.commonDir = disk.Resolve(filepath.Join(r.top, r.prefix), r.commonDir)
	return r, nil
}

// ignored returns the topmost files and folders that git ignores.
func (r repository) ignored() (map[string]bool, error) {
	names, err := git.In(r.top).Ignored()
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[strings.TrimSuffix(name, "/")] = true
	}
	return set, err
}

// imitate gives the copy a repository for checks that call git. It has the user's history, branches and index.
// It borrows their objects, which git only reads, and has no remote and no hook.
func (r repository) imitate(top string, replaced map[string]File) error {
	dir := filepath.Join(top, ".git")
	config := "[core]\nrepositoryformatversion = 0\n"
	if r.format == "sha256" {
		config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	refs, err := git.In(r.top).Run("for-each-ref", "--format=%(objectname) %(refname)")
	if err != nil {
		return err
	}
	head, err := git.In(r.top).Run("symbolic-ref", "-q", "HEAD")
	if head = "ref: " + head; err != nil {
		head, _ = git.In(r.top).Run("rev-parse", "HEAD")
	}
	files := map[string]string{
		"HEAD": head + "\n", "config": config + "[gc]\nauto = 0\n", "packed-refs": strings.TrimLeft(refs+"\n", "\n"),
		"objects/info/alternates": filepath.ToSlash(filepath.Join(r.commonDir, "objects")) + "\n",
	}
	shared, _ := filepath.Glob(filepath.Join(r.gitDir, "sharedindex.*"))
	for _, name := range append(shared, filepath.Join(r.gitDir, "index"), filepath.Join(r.commonDir, "shallow")) {
		if content, err := disk.Read(name); err == nil {
			files[filepath.Base(name)] = string(content)
		}
	}
	exclude, _ := disk.Read(filepath.Join(r.commonDir, "info", "exclude"))
	files["info/exclude"] = string(exclude) + "\nnode_modules\n"
	var names []string
	for name := range replaced {
		names = append(names, r.prefix+name)
	}
	if len(names) > 0 {
		// To exclude a file that we brought back would hide it from linters too.
		files["config"] += "[status]\nshowUntrackedFiles = no\n"
	}
	err = errors.Join(removeAll(dir), os.MkdirAll(filepath.Join(dir, "refs"), 0o777))
	for name, content := range files {
		name = filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o666))
	}
	if err != nil {
		return fmt.Errorf("make a repository in %s: %w", top, err)
	}
	hideChanges(top, names)
	return nil
}

// hideChanges keeps a check that wants a clean tree from seeing what we replaced.
func hideChanges(top string, names []string) {
	if len(names) == 0 {
		return
	}
	// The variable keeps git from ever finding another repository above the copy.
	there := git.Command{Dir: top, Env: []string{"GIT_DIR=" + filepath.Join(top, ".git")}}
	tracked, _ := there.List("ls-files", "-z")
	names = slices.DeleteFunc(names, func(name string) bool {
		_, found := slices.BinarySearch(tracked, name)
		return !found
	})
	if len(names) > 0 {
		_, _ = there.WithList(names).Run("update-index", "-z", "--assume-unchanged", "--stdin")
	}
}
