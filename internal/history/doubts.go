package history

import (
	"slices"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

// linesOfDiff keeps a doubt's change to what can be read at a glance.
const linesOfDiff = 60

// WithDoubtedChanges puts the change that each doubt is about below its line.
func WithDoubtedChanges(store *state.Store, s loop.State, waiting []string) (lines []string) {
	if len(s.Doubts) == 0 {
		return waiting
	}
	history, err := Of(store, s, nil)
	for _, line := range waiting {
		lines = append(lines, line)
		i := slices.IndexFunc(s.Doubts, func(d loop.Doubt) bool { return strings.HasSuffix(line, d.Text) })
		if i < 0 || err != nil {
			continue
		}
		diff := history.doubtedChange(s.Doubts[i])
		if len(diff) > linesOfDiff {
			diff = append(diff[:linesOfDiff], "… "+s.Words().Command("diff")+" has the rest")
		}
		for _, changed := range diff {
			lines = append(lines, "    "+changed)
		}
	}
	return lines
}

// doubtedChange is the diff of a doubt's files: in its item or, if that did not change them, in the whole loop.
func (h *History) doubtedChange(doubt loop.Doubt) (lines []string) {
	for _, name := range append(slices.Clip(doubt.Items), "") {
		diff, err := h.Diff(name)
		if err != nil {
			continue
		}
		files, _ := diff.Files()
		for _, file := range files {
			if _, hunks, isText := strings.Cut(file.Patch, "\n@@"); isText && slices.Contains(doubt.Files, file.Path) {
				hunks = strings.ReplaceAll(strings.TrimRight(hunks, "\n"), "\t", "    ")
				lines = append(lines, strings.Split(file.Path+" @@"+hunks, "\n")...)
			}
		}
		if len(lines) > 0 {
			break
		}
	}
	return lines
}
