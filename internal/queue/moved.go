package queue

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/project"
)

// These bound the search for a plan that is gone.
const mostNamesSeen, mostFilesRead = 100_000, 200

// Locate returns the source's file or, if that is gone, the one file in the project that it was moved to.
func (s Source) Locate() string {
	if s.File == "" || len(s.known.Items) == 0 || disk.Exists(disk.Resolve(s.Root, s.File)) {
		return s.File
	}
	var found []string
	for _, candidate := range s.candidates() {
		if s.isAt(candidate) {
			found = append(found, candidate)
		}
	}
	if len(found) != 1 {
		return s.File
	}
	return found[0]
}

// candidates lists the files that a plan may have become: those with its name in theirs, and those in a folder
// for finished work. The latest come first.
func (s Source) candidates() []string {
	top, extension := s.Root, path.Ext(s.File)
	if !filepath.IsLocal(s.File) {
		top = filepath.Dir(disk.Resolve(s.Root, s.File))
	}
	stem := strings.TrimLeft(strings.ToLower(strings.TrimSuffix(filepath.Base(s.File), extension)), digits+"-_")
	finishedFolders := []string{"done", "complete", "archive", "finished"}
	var names []string
	changed, seen := map[string]int64{}, 0
	_ = filepath.WalkDir(top+string(filepath.Separator), func(full string, e fs.DirEntry, err error) error {
		name, _ := filepath.Rel(top, full)
		lower := strings.ToLower(filepath.ToSlash(name))
		isLikely := strings.Contains(path.Base(lower), stem) || slices.ContainsFunc(finishedFolders,
			func(word string) bool { return strings.Contains(lower, word) })
		switch seen++; {
		case seen > mostNamesSeen:
			return fs.SkipAll
		case err != nil || name == ".":
		case e.IsDir() && (project.IsCache(e.Name()) || disk.Exists(filepath.Join(full, ".git"))):
			return fs.SkipDir
		case e.Type().IsRegular() && path.Ext(name) == extension && isLikely:
			if top != s.Root {
				name = full
			}
			if info, err := e.Info(); err == nil {
				name = filepath.ToSlash(name)
				names, changed[name] = append(names, name), info.ModTime().UnixNano()
			}
		}
		return nil
	})
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(changed[b], changed[a]) })
	return names[:min(len(names), mostFilesRead)]
}

// isAt reports whether a file is this loop's plan. A copy from before the loop has the same items, so a file
// that has not been written since must also have the marks that the loop knows.
func (s Source) isAt(name string) bool {
	s.File = name
	info, statErr := os.Stat(disk.Resolve(s.Root, name))
	found, _, err := s.read()
	if err != nil || statErr != nil {
		return false
	}
	items := map[string]loop.Item{}
	for _, e := range found.entries {
		items[e.Key] = e.Item
	}
	same, isOld := 0, info.ModTime().Before(s.since)
	for _, record := range s.known.Items {
		item, has := items[record.Key]
		// Every PRD has a US-001.
		if has && (item.ByWording || strings.HasPrefix(item.Title, strings.TrimSuffix(record.Title, "…"))) {
			same++
		}
		if isOld && has && found.Markable && !item.MarkInState && item.Done != record.Done {
			return false
		}
	}
	return 2*same > len(s.known.Items)
}
