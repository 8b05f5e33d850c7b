package fork

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
)

// imitate gives the copy a repository for checks that call git. It has the user's history, branches and index.
// It borrows their objects, which git only reads, and has no remote and no hook.
func (c *Copy) imitate(replaced map[string]File) error {
	r, top, dir := c.repo, c.Top, filepath.Join(c.Top, ".git")
	config := "[core]\nrepositoryformatversion = 0\n"
	if format, _ := r.Run("rev-parse", "--show-object-format"); format == "sha256" {
		config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	refs, err := r.Run("for-each-ref", "--format=%(objectname) %(refname)")
	if err != nil {
		return err
	}
	head, err := r.Run("symbolic-ref", "-q", "HEAD")
	if head = "ref: " + head; err != nil {
		head, _ = r.Run("rev-parse", "HEAD")
	}
	files := map[string]string{
		"HEAD": head + "\n", "config": config + "[gc]\nauto = 0\n", "packed-refs": strings.TrimLeft(refs+"\n", "\n"),
		"objects/info/alternates": filepath.ToSlash(filepath.Join(r.CommonDir, "objects")) + "\n",
	}
	shared, _ := filepath.Glob(filepath.Join(r.GitDir, "sharedindex.*"))
	for _, name := range append(shared, filepath.Join(r.GitDir, "index"), filepath.Join(r.CommonDir, "shallow")) {
		if content, err := disk.Read(name); err == nil {
			files[filepath.Base(name)] = string(content)
		}
	}
	exclude, _ := disk.Read(filepath.Join(r.CommonDir, "info", "exclude"))
	files["info/exclude"] = string(exclude) + "\nnode_modules\n"
	if len(replaced) > 0 {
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
	c.hideChanges(replaced)
	return nil
}

// hideChanges keeps a check that wants a clean tree from seeing what we replaced.
func (c *Copy) hideChanges(replaced map[string]File) {
	var names []string
	for name := range replaced {
		if name = path.Join(c.prefix, name); firstFrom(c.tracked, name) == name {
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		// The variable keeps git from ever finding another repository above the copy.
		there := git.Command{Dir: c.Top, Env: []string{"GIT_DIR=" + filepath.Join(c.Top, ".git")}}
		_, _ = there.WithList(names).Run("update-index", "-z", "--assume-unchanged", "--stdin")
	}
}
