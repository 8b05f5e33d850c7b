package state

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// logsKept bounds the room that a project's check logs take, beside the latest pass's.
const logsKept = 20 << 20

// TrimLogs removes the oldest check logs. Those of a loop whose names start with latest all stay.
func (s *Store) TrimLogs(loopID, latest string) {
	s.trimLogs(path.Join(ownFolder, loopID, latest), logsKept)
}

// RemoveLogs removes them all.
func (s *Store) RemoveLogs() { s.trimLogs("", 0) }

func (s *Store) trimLogs(spared string, room int64) {
	// A log that stays does no harm, and the next call tries again.
	_ = s.inFolder(func(root *os.Root) error {
		logs := map[string]fs.FileInfo{}
		// A walk opens only folders, where a glob would wait on a planted pipe.
		err := fs.WalkDir(root.FS(), ownFolder, func(name string, entry fs.DirEntry, err error) error {
			isLog, _ := path.Match(ownFolder+"/*/pass-*.log", name)
			if err == nil && isLog && (spared == "" || !strings.HasPrefix(name, spared)) {
				if info, err := entry.Info(); err == nil {
					logs[name] = info
				}
			}
			return nil
		})
		const block = 4 << 10
		var size int64
		newestFirst := func(a, b string) int { return logs[b].ModTime().Compare(logs[a].ModTime()) }
		for _, name := range slices.SortedFunc(maps.Keys(logs), newestFirst) {
			if more := max(logs[name].Size(), block); size+more <= room {
				size += more
			} else {
				_ = root.Remove(name)
			}
		}
		return err
	})
}
