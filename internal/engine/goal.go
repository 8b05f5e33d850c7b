package engine

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// goalOf says what a loop's work is for: its task or, if it was given only a plan, what that says of itself.
func goalOf(terms loop.Terms, task string, plan loop.Queue) string {
	const longest = 2000
	if terms.Queue != nil && terms.Task == taskFor(*terms.Queue) && terms.Queue.Each == "" && len(plan.Items) > 0 {
		first := plan.Items[0].Title
		if more := len(plan.Items) - 1; more > 0 {
			first += ", and " + strconv.Itoa(more) + " more"
		}
		task = cmp.Or(plan.Title, plan.Context, first)
	}
	task = strings.TrimLeft(task, "# \r\n")
	return strings.ToValidUTF8(task[:min(len(task), longest)], "")
}

// titleOf is a goal's first sentence, with no secret and none of this machine's folders in it.
func titleOf(store *state.Store, s loop.State, goal string) string {
	line, _, _ := strings.Cut(hidePaths(store, Secrets(store, s).Hide(goal)), "\n")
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
