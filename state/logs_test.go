package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// putSized writes a file of some size and age in the folder that holds the loops.
func putSized(t *testing.T, store *Store, name string, size int64, age time.Duration) {
	path := filepath.Join(store.folder(), ownFolder, name)
	put(t, path, "")
	if err := errors.Join(os.Truncate(path, size), os.Chtimes(path, time.Time{}, time.Now().Add(-age))); err != nil {
		t.Fatal(err)
	}
}

func filesOfLoops(store *Store) []string {
	names, _ := fs.Glob(os.DirFS(filepath.Join(store.folder(), ownFolder)), "*/*")
	return names
}

func TestCheckLogsAreBounded(t *testing.T) {
	const half = logsKept / 2
	type file struct {
		name string
		size int64
		kept bool
	}
	// The files are listed oldest first, and the latest pass is pass 3 of the loop "new".
	for name, files := range map[string][]file{
		"no logs": nil,
		"exactly the bound": {
			{"new/pass-1-check-1.log", half, true},
			{"new/pass-2-check-1.log", half, true},
		},
		"a byte over it": {
			{"new/pass-1-check-1.log", half, false},
			{"new/pass-2-check-1.log", half + 1, true},
		},
		"the oldest go, whatever their names": {
			{"new/pass-9-check-1.log", half, false},
			{"new/pass-10-check-1.log", half, true},
			{"new/pass-11-check-1.log", half, true},
		},
		"all loops share the bound": {
			{"old/pass-1-check-1.log", half, false},
			{"old/pass-2-check-1.log", half, true},
			{"new/pass-1-check-1.log", half, true},
		},
		"the latest pass stays whole, and comes on top": {
			{"new/pass-2-check-1.log", logsKept, true},
			{"new/pass-3-check-1.log", 2 * logsKept, true},
			{"new/pass-3-check-1-retry.log", 2 * logsKept, true},
			{"new/pass-3-restored-check-1.log", 2 * logsKept, true},
		},
		"no other pass is taken for the latest": {
			{"old/pass-3-check-1.log", 2 * logsKept, false},
			{"new/pass-30-check-1.log", 2 * logsKept, false},
		},
		"one huge log does not take the older ones with it": {
			{"new/pass-1-check-1.log", half, true},
			{"new/pass-2-check-1.log", logsKept + 1, false},
		},
		"an empty log takes room too": {
			{"new/pass-1-check-1.log", 0, false},
			{"new/pass-2-check-1.log", logsKept - 1, true},
		},
		"other files neither count nor go": {
			{"old/journal.jsonl", 2 * logsKept, true},
			{"old/state.json", 2 * logsKept, true},
			{"old/pass-1-check-1.log", logsKept, true},
		},
	} {
		t.Run(name, func(t *testing.T) {
			store := scratch(t)
			var want []string
			for i, f := range files {
				putSized(t, store, f.name, f.size, time.Duration(len(files)-i)*time.Hour)
				if f.kept {
					want = append(want, f.name)
				}
			}
			store.TrimLogs("new", "pass-3-")
			slices.Sort(want)
			if got := filesOfLoops(store); !slices.Equal(got, want) {
				t.Errorf("kept %v, want %v", got, want)
			}
		})
	}
}
