package work

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"
)

// clockGrain is how old a file's time must be before another write is sure to change it.
const clockGrain = 2 * time.Second

// treeFile is one of a tree's files as it was found.
type treeFile struct {
	difference
	// found is false if there is no file or link at the path.
	found bool
	mode  fs.FileMode
	size  int64
	// stamp changes with the file, and is 0 for one that has only just been written.
	stamp uint64
}

// commitFiles are the project's part of a commit.
type commitFiles struct {
	commit, tree string
	entries      []difference
	err          error
}

func (r *Repo) listCommit(commit string) (c commitFiles) {
	c.commit = commit
	if c.tree, c.err = r.committedTree(commit); c.err == nil {
		c.entries, c.err = r.committedEntries(c.tree)
	}
	return c
}

// writeAndStatTree stores the project's tree, and finds its files on disk. In a large project each takes as long
// as `git status`, so the committed files are looked at while git writes.
func (r *Repo) writeAndStatTree(now *snapshot, head commitFiles) (files []treeFile, err error) {
	if head.commit != now.status.head {
		// Somebody has committed since it was listed.
		head = r.listCommit(now.status.head)
	}
	if head.err != nil {
		return nil, head.err
	}
	var writing sync.WaitGroup
	var writeErr error
	writing.Go(func() { now.Tree, writeErr = r.writeTree(&now.status) })
	files, err = r.statFiles(head.entries)
	writing.Wait()
	if err = cmp.Or(writeErr, err); err != nil {
		return nil, err
	}

	differences, err := r.differences(head.tree, now.Tree, "-t")
	changed, added, folders := pathSet{}, []difference{}, []string{now.Tree}
	for _, d := range differences {
		changed[d.path] = true
		if d.to.folder() {
			folders = append(folders, d.to.id())
		} else if !d.to.absent() {
			added = append(added, difference{path: d.path, to: d.to})
		}
	}
	if err != nil || len(differences) == 0 {
		return files, err
	}
	// No commit holds these folders, so a copy that the repository happens to have may be collected.
	if err := r.store.copyObjects(r.withStore(), slices.DeleteFunc(folders, r.store.has), false); err != nil {
		return nil, err
	}
	more, err := r.statFiles(added)
	return append(slices.DeleteFunc(files, func(f treeFile) bool { return changed[f.path] }), more...), err
}

// fileInfo is what shows that a file has changed, without reading it.
type fileInfo struct {
	mode             fs.FileMode
	size             int64
	written, changed time.Time
	inode            uint64
}

// statFiles finds each of a tree's files on disk. In a large project that is the slow part, so all cores help.
func (r *Repo) statFiles(entries []difference) ([]treeFile, error) {
	root, err := os.Open(r.onDisk(""))
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	files := make([]treeFile, len(entries))
	workers, recently := min(runtime.NumCPU(), 8), time.Now().Add(-clockGrain)
	var looking sync.WaitGroup
	for worker := range workers {
		looking.Go(func() {
			for i := worker * len(files) / workers; i < (worker+1)*len(files)/workers; i++ {
				files[i].difference = entries[i]
				if info, found := statIn(root, entries[i].path); found {
					files[i] = treeFile{entries[i], true, info.mode, info.size, stampOf(entries[i], info, recently)}
				}
			}
		})
	}
	looking.Wait()
	return files, nil
}

func stampOf(d difference, info fileInfo, recently time.Time) uint64 {
	if info.changed.After(recently) {
		return 0
	}
	facts := append(append(make([]byte, 0, 256), d.path...), d.to...)
	for _, number := range []int64{info.size, info.written.UnixNano(), info.changed.UnixNano(), int64(info.inode)} {
		facts = binary.LittleEndian.AppendUint64(facts, uint64(number))
	}
	hash := fnv.New64a()
	_, _ = hash.Write(facts)
	return hash.Sum64()
}

// committedTree names the project's part of a commit, which is empty in a new repository.
func (r *Repo) committedTree(commit string) (string, error) {
	if commit == "" {
		return r.emptyTree()
	}
	return r.rootOf(commit)
}
