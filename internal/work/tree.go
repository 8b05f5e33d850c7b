package work

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/git"
	"ralph-loop/internal/proc"
)

// A tree is written from a private index: a copy of the user's, overlaid with the files that differ on disk.
// The index is kept, so that an unchanged file is not read again. It stays valid while the user's index is the
// same and the overlay only grows. A process takes it by renaming it, so there is no lock to go stale.

func (r *Repo) privateDir() string {
	if r.isWhole {
		return filepath.Join(r.gitDir, "ralph-loop", "whole")
	}
	return filepath.Join(r.gitDir, "ralph-loop")
}

// scratch makes a folder for this call's files, and removes those of processes that died.
func (r *Repo) scratch() (string, error) {
	if err := os.MkdirAll(r.privateDir(), 0o777); err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(r.privateDir())
	for _, e := range entries {
		owner, _, _ := strings.Cut(e.Name(), "-")
		if pid, err := strconv.Atoi(owner); err == nil && !proc.Alive(pid) {
			_ = os.RemoveAll(filepath.Join(r.privateDir(), e.Name()))
		}
	}
	return os.MkdirTemp(r.privateDir(), strconv.Itoa(os.Getpid())+"-")
}

// writeTree stores the project's files as they are on disk.
func (r *Repo) writeTree(s *status) (string, error) {
	tree, err := r.tryWriteTree(s)
	if err != nil {
		// The failure took the kept index with it, in case that was the cause.
		r.excludeUnreadable(s)
		return r.tryWriteTree(s)
	}
	return tree, nil
}

func (r *Repo) tryWriteTree(s *status) (string, error) {
	dir, err := r.scratch()
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	private := r.withStore()
	private.Index = filepath.Join(dir, "index")
	base, removed := r.indexVersion()+strings.Join(s.hidden, "\x00"), r.fromTop(s.removed)
	overlay := slices.Concat(prefixed("+", s.edited), prefixed("-", s.removed))
	if !r.takeKeptIndex(private.Index, base, overlay) {
		unwanted, err := r.copyUserIndex(private, s.hidden)
		if err != nil {
			return "", err
		}
		removed = append(removed, unwanted...)
	}
	if err := updateIndex(private, removed, "--force-remove", "--stdin"); err != nil {
		return "", err
	}
	if err := updateIndex(private, r.fromTop(s.edited), "--add", "--remove", "--replace", "--stdin"); err != nil {
		return "", err
	}
	tree, err := private.WriteTree()
	if err != nil {
		return "", err
	}
	r.keepIndex(private.Index, base, overlay)
	return r.rootOf(tree)
}

// rootOf returns the project root's part of a whole work tree.
func (r *Repo) rootOf(tree string) (string, error) {
	if r.prefix == "" {
		return tree, nil
	}
	out, err := r.withStore().Run("ls-tree", "-d", "-z", tree, "--", ":(literal)"+strings.TrimSuffix(r.prefix, "/"))
	if fields := strings.Fields(out); len(fields) > 2 {
		return fields[2], nil
	} else if err != nil {
		return "", err
	}
	return r.emptyTree()
}

func updateIndex(c git.Command, lines []string, flags ...string) error {
	if len(lines) == 0 {
		return nil
	}
	return c.WithList(lines).Do(append([]string{"update-index", "-z"}, flags...)...)
}

// copyUserIndex returns the entries that must go: our own files, and conflicts outside the root.
func (r *Repo) copyUserIndex(private git.Command, hidden []string) (unwanted []string, err error) {
	if err := r.copyIndex(private, hidden); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	unwanted, err = private.List("ls-files", "-z", "--", stateFolder+"/*", "*/"+stateFolder+"/*")
	if err != nil || r.prefix == "" {
		return unwanted, err
	}
	unmerged, err := private.List("ls-files", "-z", "--unmerged")
	for _, line := range unmerged {
		_, name, _ := strings.Cut(line, "\t")
		unwanted = append(unwanted, name)
	}
	return unwanted, err
}

// indexVersion changes whenever the user's index is written.
func (r *Repo) indexVersion() string {
	file, err := os.Open(filepath.Join(r.gitDir, "index"))
	if err != nil {
		return r.prefix
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return r.prefix
	}
	checksum := make([]byte, 20)
	_, _ = file.ReadAt(checksum, info.Size()-int64(len(checksum)))
	return fmt.Sprintf("%s %d %d %x", r.prefix, info.Size(), info.ModTime().UnixNano(), checksum)
}

// keptIndex names an index after what it was made from, so that it cannot be paired with another overlay.
func (r *Repo) keptIndex(base, overlay string) string {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, base+"\x00"+overlay)
	return filepath.Join(r.privateDir(), fmt.Sprintf("index-%x", hash.Sum64()))
}

func (r *Repo) takeKeptIndex(index, base string, overlay []string) bool {
	kept, _ := os.ReadFile(filepath.Join(r.privateDir(), "overlay"))
	now := newPathSet(overlay)
	shrank := slices.ContainsFunc(git.SplitList(string(kept)), func(item string) bool { return !now[item] })
	return !shrank && os.Rename(r.keptIndex(base, string(kept)), index) == nil
}

// keepIndex may fail silently: that costs the next call only time.
func (r *Repo) keepIndex(index, base string, overlay []string) {
	entries, _ := os.ReadDir(r.privateDir())
	for _, e := range entries {
		// Removed first, because replacing a file makes some file systems flush it.
		if strings.HasPrefix(e.Name(), "index-") || e.Name() == "overlay" {
			_ = os.Remove(filepath.Join(r.privateDir(), e.Name()))
		}
	}
	list := strings.Join(overlay, "\x00")
	if os.WriteFile(filepath.Join(r.privateDir(), "overlay"), []byte(list), 0o666) == nil {
		_ = os.Rename(index, r.keptIndex(base, list))
	}
}

func (r *Repo) fromTop(paths []string) []string { return prefixed(r.prefix, paths) }

func prefixed(prefix string, items []string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = prefix + item
	}
	return out
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
