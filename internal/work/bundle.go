package work

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/text"
)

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
