package work

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"ralph-loop/internal/git"
)

// `git status` does not look at a file with the assume-unchanged or skip-worktree bit. A tree has to, or a test
// could be emptied with no change to show for it. The bits are cleared in private indexes only.

// fullStatus is status with the changes to hidden files too.
func (r *Repo) fullStatus() (status, error) {
	var hidden []string
	var listErr error
	var listing sync.WaitGroup
	listing.Go(func() { hidden, listErr = r.hiddenFiles() })
	s, err := r.status()
	listing.Wait()
	if err = errors.Join(err, listErr); err != nil || len(hidden) == 0 {
		return s, err
	}
	dir, err := r.scratch()
	if err != nil {
		return s, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	private := git.Command{Dir: r.top, Index: filepath.Join(dir, "index")}
	if err := r.copyIndex(private, hidden); err != nil {
		return s, err
	}
	s, err = r.statusBy(private)
	s.hidden = hidden
	return s, err
}

// hiddenFiles lists the project's files with either bit, but for those that a sparse checkout leaves out.
func (r *Repo) hiddenFiles() (names []string, err error) {
	// The bits are in the index, so it need not be listed again until it changes.
	const note = "none-hidden"
	version := r.indexVersion()
	if seen, _ := os.ReadFile(r.store.path(note)); string(seen) == version && version != r.prefix {
		return nil, nil
	}
	lines, err := git.In(r.onDisk("")).List("ls-files", "-z", "-v")
	hasBit := func(line string) bool { return strings.ContainsAny(line[:1], "hsS") }
	if err == nil && !slices.ContainsFunc(lines, hasBit) {
		r.store.cache(note, []byte(version))
	}
	sparse := sync.OnceValue(r.isSparse)
	for _, line := range lines {
		tag, name, _ := strings.Cut(line, " ")
		if tag == "h" || strings.EqualFold(tag, "s") && !sparse() {
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(names, inStateFolder), err
}

func (r *Repo) isSparse() bool {
	on, _ := r.git("config", "--bool", "core.sparseCheckout")
	return on == "true"
}

// copyIndex gives a private index the entries of the user's, without the bits of the hidden files.
func (r *Repo) copyIndex(private git.Command, hidden []string) error {
	source := filepath.Join(r.gitDir, "index")
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	// Git compares the index's time with its entries' to notice edits made within one clock tick.
	err = errors.Join(copyFile(source, private.Index), os.Chtimes(private.Index, info.ModTime(), info.ModTime()))
	// It clears only one kind of bit in a call.
	for _, flag := range []string{"--no-assume-unchanged", "--no-skip-worktree"} {
		if err == nil {
			err = updateIndex(private, r.fromTop(hidden), flag, "--stdin")
		}
	}
	return err
}
