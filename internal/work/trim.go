package work

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

// The bounds on a project's store. What an undo replaced, and what the loop may yet go back to, comes on top.
const (
	loopsKept = 5
	undosKept = 30 * 24 * time.Hour
	// Old versions of large files, such as a database that the tests rewrite, have a bound of their own.
	largeObject = 256 << 10
	largeKept   = 20 << 20
	allKept     = 200 << 20

	trimAfterBytes  = 1 << 20
	trimAfterPasses = 50
)

// trim brings the store within its bounds. latest is the name of the checkpoint that was just saved.
func (r *Repo) trim(s loop.State, latest string) error {
	lock := flock.New(r.store.path("lock"))
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	all, err := r.store.all("*", "*")
	if err != nil {
		return err
	}
	// needed are kept whole. Of undos the replaced files are kept, and spare checkpoints go when room is short.
	var needed, undos, spare []Checkpoint
	recent, progress := recentLoops(all, s.ID), s.Progress
	inUse := []string{"0", "next", Listing, ignoredAtStart, Tip, latest, progress.Start, progress.Good.Name,
		progress.Last.Name, progress.Original.Name, progress.Accepted.Name, progress.First.Name}
	for _, doubt := range s.Doubts {
		inUse = append(inUse, doubt.Base.Name)
	}
	for _, c := range all {
		switch {
		case c.Loop == s.ID && slices.Contains(inUse, c.Name), c.isYoungUndo() && len(c.replaced) == 0:
			needed = append(needed, c)
		case c.isYoungUndo():
			undos = append(undos, c)
		case slices.Contains(recent, c.Loop):
			spare = append(spare, c)
		default:
			r.store.remove(c)
		}
	}
	r.removeOrphanedStores()
	pinned, err := r.objectsOf(needed)
	for _, undo := range undos {
		addStored(pinned, undo.replaced)
	}
	for err == nil {
		var size int64
		size, err = r.sweep(pinned, slices.Concat(undos, spare))
		if size <= allKept || len(spare) == 0 {
			break
		}
		older := (len(spare) + 3) / 4
		for _, c := range spare[:older] {
			r.store.remove(c)
		}
		spare = spare[older:]
	}
	return err
}

func (c Checkpoint) isYoungUndo() bool { return c.IsUndo() && time.Since(c.saved) < undosKept }

func recentLoops(all []Checkpoint, current string) []string {
	var others []string
	for _, c := range all {
		others = append(others, c.Loop)
	}
	others = slices.DeleteFunc(sortedSet(others), func(id string) bool { return id == current })
	return append(others[max(len(others)-(loopsKept-1), 0):], current)
}

// objectsOf returns the ids of all that some checkpoints are made of.
func (r *Repo) objectsOf(checkpoints []Checkpoint) (map[string]bool, error) {
	ids := map[string]bool{}
	var trees strings.Builder
	for _, c := range checkpoints {
		trees.WriteString(c.Tree + "\n" + cmp.Or(c.bytes, c.Tree) + "\n")
		for _, step := range c.others {
			trees.WriteString(step.From + "\n" + step.To + "\n")
		}
		addStored(ids, c.exact)
		addStored(ids, c.replaced)
	}
	if trees.Len() == 0 {
		return ids, nil
	}
	lines, err := r.withStore().WithInput(trees.String()).
		Lines("rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", "--stdin")
	for _, id := range lines {
		ids[id] = true
	}
	return ids, err
}

func addStored(ids map[string]bool, files map[string]file) {
	for _, f := range files {
		ids[f.id] = true
	}
}

// sweep removes the objects that nothing holds, and the oldest large ones that are not pinned. It returns
// the room that the rest take, beside the pinned ones.
func (r *Repo) sweep(pinned map[string]bool, others []Checkpoint) (size int64, err error) {
	held, err := r.objectsOf(others)
	if err != nil {
		return 0, err
	}
	const block = 4 << 10
	large := map[string]fs.FileInfo{}
	paths, _ := fs.Glob(os.DirFS(r.store.objects()), "??/*")
	for _, path := range paths {
		id := strings.Replace(path, "/", "", 1)
		switch info, err := os.Lstat(r.store.objectPath(id)); {
		case err != nil || pinned[id]:
		case !held[id]:
			_ = os.Remove(r.store.objectPath(id))
		case info.Size() > largeObject:
			large[id] = info
		default:
			size += max(info.Size(), block)
		}
	}
	newestFirst := func(a, b string) int { return large[b].ModTime().Compare(large[a].ModTime()) }
	var largeSize int64
	for _, id := range slices.SortedFunc(maps.Keys(large), newestFirst) {
		largeSize += large[id].Size()
		if largeSize > largeKept {
			_ = os.Remove(r.store.objectPath(id))
		}
	}
	for _, c := range others {
		size += max(int64(len(c.encode())), block)
	}
	return size + min(largeSize, largeKept), nil
}

func (s store) remove(c Checkpoint) {
	if path, err := s.recordPath(c.Loop, c.Name); err == nil {
		_ = os.Remove(path)
		// This fails while the loop has others.
		_ = os.Remove(filepath.Dir(path))
	}
}

// removeOrphanedStores removes the checkpoints of work trees that are gone, once no undo among them is young.
func (r *Repo) removeOrphanedStores() {
	entries, _ := os.ReadDir(filepath.Join(r.commonDir, storesFolder))
	for _, e := range entries {
		worktree := e.Name()[:max(strings.LastIndexByte(e.Name(), '@'), 0)]
		if worktree == "" || disk.Exists(filepath.Join(r.commonDir, "worktrees", worktree)) {
			continue
		}
		orphan := store(filepath.Join(r.commonDir, storesFolder, e.Name()))
		all, err := orphan.all("*", "*")
		// The record of a loop outlives its own worktree.
		isKept := func(c Checkpoint) bool {
			return c.isYoungUndo() || isLoopsOwn(worktree) && time.Since(c.saved) < undosKept
		}
		if err == nil && !slices.ContainsFunc(all, isKept) {
			_ = os.RemoveAll(string(orphan))
		}
	}
}
