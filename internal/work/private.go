package work

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
)

// Git writes and reads all of the store's objects, in one of three ways.

// withStore runs git with the user's settings and filters. It has the objects of the store and of the repository.
func (r *Repo) withStore() git.Command {
	if !disk.Exists(r.store.objects()) {
		// Commits can be read without it.
		return r.user
	}
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(r.commonDir, "objects"))
	c := r.user
	c.Objects, c.Env = r.store.objects(), []string{`GIT_ALTERNATE_OBJECT_DIRECTORIES="` + quoted + `"`}
	return c
}

// unfiltered is withStore in our private git directory, where a file's bytes are taken and given as they are.
func (r *Repo) unfiltered() git.Command {
	c := r.withStore()
	c.Env = append(c.Env, "GIT_DIR="+r.store.path("git"), "GIT_WORK_TREE="+r.top)
	return c
}

// storeAlone is unfiltered without the repository's objects. So it stores even those that the repository has,
// which its next gc may remove unless a commit holds them.
func (r *Repo) storeAlone() git.Command {
	c := r.unfiltered()
	c.Env = append(c.Env, "GIT_ALTERNATE_OBJECT_DIRECTORIES=")
	return c
}

// noConversions overrules every .gitattributes file, and core.autocrlf.
const noConversions = "* -text !eol -filter -ident !working-tree-encoding\n"

// create makes the store, for its owner's eyes alone: it holds files that git was never given.
func (r *Repo) create() error {
	if r.store.exists() {
		return nil
	}
	format, err := r.user.Run("rev-parse", "--show-object-format")
	if err != nil {
		return err
	}
	// Made aside, so that a kill or a full disk leaves no half of it.
	dir, err := r.store.scratch()
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	err = errors.Join(
		r.user.Do("init", "-q", "--bare", "--template=", "--object-format="+format, dir),
		os.MkdirAll(filepath.Join(dir, "info"), 0o700),
		os.WriteFile(filepath.Join(dir, "info", "attributes"), []byte(noConversions), 0o600),
		// Some backups drop empty folders, and git knows its directory by these two.
		os.WriteFile(filepath.Join(dir, "objects", ".keep"), nil, 0o600),
		os.WriteFile(filepath.Join(dir, "refs", ".keep"), nil, 0o600),
		os.MkdirAll(r.store.objects(), 0o700),
		// With a list of alternates there, storeAlone would not be alone.
		os.RemoveAll(r.store.path("objects", "info")))
	if err == nil {
		err = disk.Rename(dir, r.store.path("git"))
	}
	if r.store.exists() {
		return nil
	}
	return err
}

// KeepObjects copies some of the repository's objects to the store.
func (r *Repo) KeepObjects(ids []string) error {
	if err := r.create(); err != nil {
		return err
	}
	return errors.Join(copyObjects(r.user, r.storeAlone(), ids), r.store.sync(ids))
}

// publish copies to the repository those blobs of some entries that are in the store.
func (r *Repo) publish(entries map[string]entry) error {
	var ids []string
	for _, e := range entries {
		if r.store.has(e.id()) {
			ids = append(ids, e.id())
		}
	}
	return copyObjects(r.storeAlone(), r.user, ids)
}

func copyObjects(from, to git.Command, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	var pack bytes.Buffer
	if err := from.WithInput(strings.Join(ids, "\n")+"\n").Stream(&pack, "pack-objects", "-q", "--stdout"); err != nil {
		return err
	}
	to.Input = &pack
	return to.Do("unpack-objects", "-q")
}

// gone picks the files whose blob git has collected, or the store no longer has room for.
func (r *Repo) gone(files map[string]entry) (pathSet, error) {
	var questions strings.Builder
	for _, e := range files {
		questions.WriteString(e.id() + "\n")
	}
	found, err := r.withStore().WithInput(questions.String()).Lines("cat-file", "--batch-check=%(objectname)")
	kept, gone := newPathSet(found), pathSet{}
	for name, e := range files {
		gone[name] = !kept[e.id()] && !e.absent() && !e.submodule()
	}
	return gone, err
}

// index is one of ours, for the project's files. Its names are relative to the root.
type index struct {
	file, prefix string
	// entries is what it had when it was last listed.
	entries []namedEntry
	written time.Time
}

type namedEntry struct {
	name  string
	entry entry
}

// newIndex is an empty index in a scratch folder.
func (r *Repo) newIndex(dir, name string) *index {
	return (&index{file: filepath.Join(dir, name), prefix: r.prefix}).emptied()
}

func (x *index) emptied() *index {
	_ = os.Remove(x.file)
	x.entries = nil
	return x
}

func (x *index) in(c git.Command) git.Command {
	c.Index = x.file
	return c
}

func (x *index) list(c git.Command) error {
	lines, err := x.in(c).List("ls-files", "-z", "--stage")
	x.entries = make([]namedEntry, len(lines))
	for i, line := range lines {
		about, name, _ := strings.Cut(line, "\t")
		x.entries[i] = namedEntry{strings.TrimPrefix(name, x.prefix), entry(about[:len(about)-len(" 0")])}
	}
	return err
}

// set adds and removes entries, and reads no file.
func (x *index) set(c git.Command, entries map[string]entry) error {
	if len(entries) == 0 {
		return nil
	}
	return x.in(c).WithList(indexInfo(x.prefix, entries)).Do("update-index", "-z", "--index-info")
}

// indexInfo is input for update-index --index-info. Sorting puts the removals, whose mode is zero, first.
func indexInfo(prefix string, entries map[string]entry) (lines []string) {
	for name, e := range entries {
		lines = append(lines, string(e)+"\t"+prefix+name)
	}
	slices.Sort(lines)
	return lines
}

// add stores some files as they are on disk. Git reads only those that have changed since it last did.
func (x *index) add(c git.Command, names []string) error {
	if len(names) == 0 {
		return nil
	}
	list := x.in(c).WithList(prefixed(x.prefix, names))
	return list.Do("update-index", "-z", "--add", "--remove", "--replace", "--stdin")
}

// checkOut writes some of the files below a folder.
func (x *index) checkOut(c git.Command, names []string, folder string) error {
	if len(names) == 0 {
		return nil
	}
	list := x.in(c).WithList(prefixed(x.prefix, names))
	return list.Do("checkout-index", "-z", "--force", "--prefix="+filepath.ToSlash(folder)+"/", "--stdin")
}

// writeTree stores the project's folder.
func (r *Repo) writeTree(x *index) (string, error) {
	tree, err := x.in(r.storeAlone()).WriteTree()
	if err != nil {
		return "", err
	}
	return r.rootOf(tree)
}

// stepOf stores a change to some files alone. dir is a scratch folder.
func (r *Repo) stepOf(dir string, before, after map[string]entry) (Step, error) {
	from, errFrom := r.treeOf(dir, before)
	to, err := r.treeOf(dir, after)
	return Step{from, to}, errors.Join(errFrom, err)
}

func (r *Repo) treeOf(dir string, files map[string]entry) (string, error) {
	x := r.newIndex(dir, "some")
	x.prefix = ""
	if err := x.set(r.storeAlone(), files); err != nil {
		return "", err
	}
	return x.in(r.storeAlone()).WriteTree()
}
