package engine

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/check"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// Allow shows what waits for approval to confirm, and approves exactly that if it returns nil. It
// returns what was approved, which is nothing if nothing waited.
func Allow(c Caller, confirm func(waiting []string) error) ([]string, error) {
	if err := c.userOnly("allow"); err != nil {
		return nil, err
	}
	store := c.Store()
	s, err := store.Read()
	if err != nil || s.Status == loop.None || s.Status == loop.Complete {
		return nil, err
	}
	_, shown, err := approve(store, s)
	if err != nil || len(shown) == 0 {
		return nil, err
	}
	if err := confirm(withDoubtedChanges(store, s, shown)); err != nil {
		return nil, err
	}
	s, err = store.Update(func(change *state.Change) error {
		next, waiting, err := approve(store, store.Vet(change.State, time.Time{}))
		if err == nil && !slices.Equal(waiting, shown) {
			err = text.Error("what waits for approval changed while you were reading, so nothing is approved",
				"Run `ralph-loop allow` again")
		}
		next.Adopt(time.Now())
		change.State = next
		return err
	})
	if err == nil && s.Status == loop.Complete {
		runEndActions(store, s)
	}
	return shown, err
}

func approve(store *state.Store, s loop.State) (next loop.State, waiting []string, err error) {
	if s.Held != nil && changedSinceLastPass(store, s) {
		return s, nil, text.Error("the files have changed since the checks ran, so the loop cannot be completed",
			"Carry on with "+ResumeCommand(s)+", which checks them again")
	}
	terms := s.ProposedTerms()
	if !reflect.DeepEqual(terms.Queue, s.Terms.Queue) {
		s.Work = loop.Work{}
	}
	// The commands of a queue that cannot be read wait until it can.
	queue, _ := LoadQueue(store, loop.State{Terms: terms, Work: s.Work, Clock: s.Clock})
	s.Providers = providersOf(store.Root, terms)
	next, waiting = s.Approve(queue, protectedNow(store, s))
	if !slices.Equal(terms.Protect, s.Terms.Protect) {
		next.Protected, err = check.PinFiles(store.Root, terms.Protect)
	}
	if !slices.Equal(next.CheckCommands(), s.CheckCommands()) || len(s.Allowed) == 0 {
		err = cmp.Or(err, refuseHiddenFailures(next))
	}
	return next, waiting, err
}

// linesOfDiff keeps a doubt's change to what can be read at a glance.
const linesOfDiff = 60

// withDoubtedChanges puts the change that each doubt is about below its line.
func withDoubtedChanges(store *state.Store, s loop.State, waiting []string) (lines []string) {
	if len(s.Doubts) == 0 {
		return waiting
	}
	history, err := historyOf(store, s, nil)
	for _, line := range waiting {
		lines = append(lines, line)
		i := slices.IndexFunc(s.Doubts, func(d loop.Doubt) bool { return strings.HasSuffix(line, d.Text) })
		if i < 0 || err != nil {
			continue
		}
		diff := history.doubtedChange(s.Doubts[i])
		if len(diff) > linesOfDiff {
			diff = append(diff[:linesOfDiff], "… "+s.Command("diff")+" has the rest")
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

func changedSinceLastPass(store *state.Store, s loop.State) bool {
	repo, _ := work.Open(store.Root)
	now, err := saveTree(store, repo, s, "now")
	if err != nil || repo == nil {
		return now.Tree != s.Progress.Tree
	}
	changes, err := repo.Diff(s.Progress.Tree, now.Tree)
	return err != nil || changesWork(store.Root, s, changes)
}
