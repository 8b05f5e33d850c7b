package migrate

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
)

const pinExtension = ".jsonl"

// FindPins returns the path, less its extension, of a pin file in folder that is for root in another letter case,
// or "". Release 0.1.0 named one by the spelling that it was given, so there may be several. The newest counts.
func FindPins(folder, root string) (stem string) {
	var latest time.Time
	names, _ := fs.Glob(os.DirFS(folder), "*"+pinExtension)
	for _, name := range names {
		path := filepath.Join(folder, name)
		pins, _ := disk.Read(path)
		other := gjson.GetBytes(pins, "root").Str
		if !strings.EqualFold(other, root) || disk.Key(other) != disk.Key(root) {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.ModTime().After(latest) {
			stem, latest = strings.TrimSuffix(path, pinExtension), info.ModTime()
		}
	}
	return stem
}

// movePins gives such files their proper name. The pin goes last, since the rest are found by it.
// Worktrees stay, as git and the work log know them by their paths.
func (c *conversion) movePins() error {
	if c.FoundPins == c.Pins {
		return nil
	}
	if err := os.MkdirAll(c.Pins+runFolder, 0o700); err != nil {
		return err
	}
	for _, ending := range []string{".told", ".started", optionsFile, nextOptionsFile, workLogFile, pinExtension} {
		if err := disk.Rename(c.FoundPins+ending, c.Pins+ending); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
