package work

import (
	"slices"
	"strings"
	"unicode"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

// BeforeEditsWent returns a committed file as the last checkpoint has it, if half of the words that the user had added
// to it are gone since, and else nil. It goes by words because it is for a plan, whose lines change with every mark.
func (r *Repo) BeforeEditsWent(s loop.State, name string) []byte {
	if start, _ := r.store.read(s.ID, s.Progress.Start); !slices.Contains(start.dirty, name) {
		return nil
	}
	first, _ := r.store.read(s.ID, "0")
	last, _ := r.store.read(s.ID, s.Progress.Last.Name)
	wordsIn := func(tree, prefix string) []string {
		content, _ := r.withStore().Run("cat-file", "blob", tree+":"+prefix+name)
		return wordsOf(content)
	}
	now, gone := disk.Read(r.onDisk(name))
	committed := wordsIn(first.Head, r.prefix)
	if gone != nil || first.Head == "" || len(committed) == 0 {
		return nil
	}
	added := loop.Without(wordsIn(first.Tree, ""), committed)
	for _, t := range last.others {
		if t.isEdit {
			added = append(added, loop.Without(wordsIn(t.To, ""), wordsIn(t.From, ""))...)
		}
	}
	added = intersect(sortedSet(added), wordsIn(last.Tree, ""))
	if lost := loop.Without(added, wordsOf(string(now))); len(lost) == 0 || 2*len(lost) < len(added) {
		return nil
	}
	read, err := r.Reader(last)
	if err != nil {
		return nil
	}
	before, _, _ := read(name)
	return before
}

func wordsOf(text string) []string {
	return sortedSet(strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }))
}
