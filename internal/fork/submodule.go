package fork

import (
	"errors"
	"os"
	"path/filepath"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
)

// checkOutSubmodule clones one from the checkout, which takes no network.
func checkOutSubmodule(from, to, commit string) error {
	there := git.In(to)
	if err := removeAll(to); err != nil {
		return err
	}
	err := git.In(from).Do("clone", "-q", "--no-checkout", "--origin", "origin", from, to)
	if err == nil {
		err = there.Do("checkout", "-q", "--detach", commit)
	}
	if err != nil {
		// To git, a submodule without a folder has been deleted.
		return errors.Join(err, removeAll(to), os.Mkdir(to, 0o777))
	}
	// A push must not go to the checkout.
	url, _ := git.In(from).Run("config", "remote.origin.url")
	return there.Do("config", "remote.origin.url", url)
}

// SubmodulesWithWork lists those that have files or commits which exist nowhere else. base is the commit that the work
// began at.
func (f *Fork) SubmodulesWithWork(base string) (names []string) {
	tracked, _ := index(f.Top)
	for _, e := range tracked {
		if e.mode == submoduleMode && f.holdsWork(base, e.name) {
			names = append(names, e.name)
		}
	}
	return names
}

func (f *Fork) holdsWork(base, name string) bool {
	dir := filepath.Join(f.Top, name)
	if !disk.Exists(filepath.Join(dir, ".git")) {
		files, _ := os.ReadDir(dir)
		return len(files) > 0
	}
	args := []string{"rev-list", "-1", "--ignore-missing", "HEAD", "--branches", "--not", "--remotes"}
	if recorded, err := git.In(f.Top).Resolve(base + ":" + name); err == nil {
		args = append(args, recorded)
	}
	unpublished, listErr := git.In(dir).Run(args...)
	uncommitted, err := git.In(dir).Uncommitted()
	return listErr != nil || err != nil || unpublished != "" || len(uncommitted) > 0
}
