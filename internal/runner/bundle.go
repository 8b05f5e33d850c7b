package runner

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/migrate"
	"ralph-loop/internal/secret"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
)

const (
	bundleExtension = ".bundle"
	manifestFormat  = 2
)

// Shard is the manifest of a shard's bundle. It holds no command.
type Shard struct {
	Format   int    `json:"format"`
	Index    int    `json:"index"`
	Task     string `json:"task,omitempty"`
	TaskFile string `json:"taskFile,omitempty"`
	// Source is the whole queue that the shard took its share of.
	Source   loop.QueueSource `json:"source"`
	Attempts []attempt        `json:"attempts"`
}

// BundleFolder is where shards leave their bundles, and where merge looks, unless they are told otherwise.
func BundleFolder(root string) string { return filepath.Join(root, ".loophaus", "ralph-shards") }

// RewriteBundle writes a shard's bundle for a loop that has ended, since a kill may have come between the two.
func RewriteBundle(run *Run, s loop.State) error {
	f, err := newFanIn(run)
	if err != nil || f.workLog.Loop != s.ID {
		return err
	}
	return f.writeBundle(s.Terms)
}

// writeBundle writes a shard's bundle: the attempts that it merged, in order, and then those that it did not.
func (f *fanIn) writeBundle(terms loop.Terms) error {
	if f.run.Shards == 0 {
		return nil
	}
	shard := Shard{Format: manifestFormat, Index: f.run.Shard, Task: terms.Task, TaskFile: terms.TaskFile}
	shard.Source = *terms.Queue
	shard.Source.Share = nil
	var tips []string
	// Each builds only on those that started before it, and that order does not depend on which was quickest.
	byStart := func(a, b attempt) int { return a.number() - b.number() }
	for _, a := range slices.SortedStableFunc(slices.Values(f.workLog.Bundled), byStart) {
		a.Stage = finished
		shard.Attempts = append(shard.Attempts, a)
	}
	for _, a := range f.workLog.Attempts {
		shard.Attempts, tips = append(shard.Attempts, *a), append(tips, a.Tip)
	}
	filter := f.run.Store.Secrets(f.loopNow())
	shard.Task = filter.Hide(shard.Task)
	for i := range shard.Attempts {
		shard.Attempts[i].Dir = ""
		shard.Attempts[i].Reply = secret.HiddenIn(filter, shard.Attempts[i].Reply)
	}
	manifest, err := json.Marshal(shard)
	if err != nil {
		return err
	}
	path := f.run.Bundle
	if path == "" {
		folder := BundleFolder(f.run.Store.Root)
		path = filepath.Join(folder, fmt.Sprintf("shard-%d-of-%d%s", f.run.Shard, f.run.Shards, bundleExtension))
		// Git would write through a link that came with the repository.
		if _, err := os.Readlink(folder); err == nil {
			_ = os.Remove(folder)
		}
	}
	if err := f.project.WriteBundle(path, f.workLog.Loop, string(manifest), f.workLog.Origin, tips); err != nil {
		return fmt.Errorf("cannot write the bundle: %w", err)
	}
	f.note("The bundle, with " + loop.Count(len(f.workLog.Bundled), "finished item") + ", is " + path)
	return nil
}

// ReadShards unpacks bundles, given as files or folders, into the repository. It returns them in the order of merging.
func ReadShards(root string, paths []string) ([]Shard, error) {
	repo, err := work.OpenForMerges(root)
	if err != nil {
		return nil, err
	}
	var files, manifests []string
	for _, path := range paths {
		err := filepath.WalkDir(path, func(file string, entry os.DirEntry, err error) error {
			if err != nil || entry.IsDir() || file != path && filepath.Ext(file) != bundleExtension {
				return err
			}
			manifest, err := repo.ReadBundle(file)
			files, manifests = append(files, file), append(manifests, manifest)
			return err
		})
		if errors.Is(err, os.ErrNotExist) {
			return nil, noBundle(path)
		} else if err != nil {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, noBundle(loop.List(paths))
	}
	if err := migrate.Manifests(root, manifests); err != nil {
		return nil, err
	}
	shards := make([]Shard, len(files))
	for i, file := range files {
		if shards[i], err = parseManifest(manifests[i]); err != nil {
			return nil, text.Hint(fmt.Errorf("%s is no shard's result: %w", file, err),
				"Make it with this version's `ralph-loop run --shard I/N`")
		}
	}
	slices.SortStableFunc(shards, func(a, b Shard) int { return cmp.Compare(a.Index, b.Index) })
	return shards, nil
}

func noBundle(where string) error {
	return text.Error("there is no bundle at "+where, "Name the files that `ralph-loop run --shard I/N` left")
}

// parseManifest trusts nothing that could name a place on this machine, or reach git as an option.
func parseManifest(message string) (shard Shard, err error) {
	if json.Unmarshal([]byte(message), &shard) != nil || shard.Format != manifestFormat {
		return Shard{}, errors.New("it has no manifest that this version can read")
	}
	if file := shard.Source.File; file != "" && !filepath.IsLocal(file) {
		return Shard{}, errors.New("its queue is outside the project")
	}
	isHash := func(id string) bool { return len(id) >= 40 && strings.Trim(id, "0123456789abcdef") == "" }
	for i := range shard.Attempts {
		a := &shard.Attempts[i]
		if !isHash(a.Base) || !isHash(a.Tip) || a.Key == "" {
			return Shard{}, errors.New("it has a result with no item or no commit")
		}
		a.Dir, a.Branch, a.Reply.Blocked = "", "", nil
		if a.Stage != finished && a.Stage != unfinished {
			a.Stage = rejected
		}
	}
	shard.Source.Share = nil
	if !filepath.IsLocal(shard.TaskFile) {
		shard.TaskFile = ""
	}
	return shard, nil
}
