package loop

// Queue is a work list as its source has it now.
type Queue struct {
	Items []Item
	// Gates are commands that the source gives for all of its items.
	Gates []string
	// Markable means that the source has a place for a done mark.
	Markable bool
	Warnings []string

	// File is where the source was found, and Reading says how it was understood.
	File, Reading string
	// Moved means that it was not where the loop began with it.
	Moved bool
	// Title is the source's own, if it has one.
	Title string
	// Context is what the source says of all of its items, and Criteria what the whole plan must meet.
	Context  string
	Criteria []string
	// MarkWith is what marks an item in the source, where that is not plain to see.
	MarkWith string
	// BranchName is the branch that the source asks for.
	BranchName string
	// LeftOut is what looks like work in the source, and is no item.
	LeftOut []LeftOut
}

// LeftOut is one kind of thing that is no item, such as the boxes that are for the user.
type LeftOut struct {
	Why    string   `json:"why"`
	Titles []string `json:"titles"`
	// Undone means that these are still for somebody to do, so the ending names them.
	Undone bool `json:"-"`
}

func (l LeftOut) String() string { return l.Why + ": " + listOfTitles(l.Titles) }

// listOfTitles is List for sentences, which have commas of their own.
func listOfTitles(titles []string) string {
	quoted := make([]string, len(titles))
	for i, title := range titles {
		quoted[i] = `"` + Clip(title, 100) + `"`
	}
	return List(quoted)
}

// HoldsMark reports whether an item's done mark is kept in the source, and not in the loop's state.
func (q Queue) HoldsMark(item Item) bool { return q.Markable && !item.MarkInState }

// Item is one unit of work in a queue.
type Item struct {
	// Key is unique, and stays the same when other items are added, removed or marked.
	Key string
	// ID is what people and the agent call it: its own id, or #N. Alias is the #N of one that answers to both.
	ID, Alias string
	// ByWording means that the key was made from the title, since the item has no id that can be relied on.
	ByWording bool
	// Headings are those above the item, and Line is where it starts, in a Markdown plan.
	Headings    string
	Line        int
	Title       string
	Description string
	Acceptance  []string
	// Steps are the boxes of an item that has several.
	Steps    []Step
	Commands []string
	// DependsOn holds keys. An id that names no item is kept as written.
	DependsOn []string
	// Priority orders items, lowest first. Ties keep the source's order.
	Priority float64

	Done, Skipped, Blocked bool
	// MarkInState means that we never write the item's mark to the source, although the source may say "done".
	MarkInState bool
	// Added means that it is an AddedItem, which no plan has.
	Added bool
	// Cause is the source's reason for a skip or a block.
	Cause string
}

// Step is one box of an item.
type Step struct {
	Title string `json:"title"`
	Done  bool   `json:"done,omitempty"`
	// Parent means that it has boxes nested in it, which decide whether it is done.
	Parent bool `json:"parent,omitempty"`
}

func (item Item) stepsDone() (count int) {
	for _, step := range item.Steps {
		if step.Done && !step.Parent {
			count++
		}
	}
	return count
}

func (item Item) openSteps() (titles []string) {
	for _, step := range item.Steps {
		if !step.Done && !step.Parent {
			titles = append(titles, step.Title)
		}
	}
	return titles
}

// Mark is a change to write back to a queue's source.
type Mark struct {
	Key string
	// Done is the new done mark, or nil to leave it.
	Done *bool
	// Ticks are the titles of steps to tick, in an item that stays open.
	Ticks []string
	// Unblock clears the source's own blocked mark.
	Unblock bool
	// Note is added to the item's notes.
	Note string
}
