package history

import (
	"os"
	"path/filepath"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// TitleOf is a goal's first sentence, with no secret and none of this machine's folders in it.
func TitleOf(store *state.Store, s loop.State, goal string) string {
	line, _, _ := strings.Cut(hidePaths(store, store.Secrets(s).Hide(goal)), "\n")
	words := strings.Fields(line)
	for i, word := range words {
		if strings.HasPrefix(word, "~") || strings.HasPrefix(word, "…") {
			words[i] = filepath.Base(word)
		}
		// "e.g." ends none.
		if strings.HasSuffix(word, ".") && strings.Count(word, ".") == 1 {
			words = words[:i+1]
			break
		}
	}
	return text.OneLine(strings.TrimSuffix(strings.Join(words, " "), "."), 70)
}

// HidePaths takes this machine's folders out of a text. A path in the project becomes relative, and of any other
// only the last name stays.
func (h *History) HidePaths(words string) string { return hidePaths(h.Store, words) }

func hidePaths(store *state.Store, words string) string {
	const separator, ends = string(filepath.Separator), " \t\r\n\"'`=,;()<>[]{}|&"
	// These are matched whole, since their names may have spaces.
	home, _ := os.UserHomeDir()
	folders := [][2]string{{store.Root, "."}}
	if w := store.Worktree(); w != nil {
		folders = append(folders, [2]string{w.Project, "."})
	}
	folders = append(folders, [2]string{home, "~"})
	var out strings.Builder
	for words != "" {
		for _, folder := range folders {
			rest, found := strings.CutPrefix(words, folder[0])
			if !found {
				// On Windows, git and its sh write paths so.
				rest, found = strings.CutPrefix(words, filepath.ToSlash(folder[0]))
			}
			if found && len(folder[0]) > 1 && strings.IndexAny(rest+" ", ends+separator+"/:") == 0 {
				words = folder[1] + rest
			}
		}
		end := strings.IndexAny(words+" ", ends)
		out.WriteString(hidePath(words[:end]) + words[end:min(end+1, len(words))])
		words = words[min(end+1, len(words)):]
	}
	return out.String()
}

// hidePath tells a path from a route such as /api/users by whether its first folder exists.
func hidePath(word string) string {
	path := filepath.FromSlash(strings.TrimPrefix(word, "file://"))
	if flag := len("-I"); len(word) > flag && word[0] == '-' && filepath.IsAbs(word[flag:]) {
		return word[:flag] + hidePath(word[flag:])
	}
	if before, after, found := strings.Cut(word, ":"); found && !filepath.IsAbs(path) {
		return before + ":" + hidePath(after)
	}
	parts := strings.SplitAfterN(path, string(filepath.Separator), 3)
	if !filepath.IsAbs(path) || len(parts) < 3 || parts[1] == "/" || path == os.DevNull ||
		!disk.Exists(parts[0]+parts[1]) {
		return word
	}
	if home, _ := os.UserHomeDir(); filepath.Clean(strings.TrimRight(path, ".:")) == home {
		return "~"
	}
	return "…/" + filepath.Base(path)
}
