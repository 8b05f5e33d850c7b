// Package queue reads every kind of work list into one model, and writes marks back in the list's own style.
package queue

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/yamldoc"
)

// maxItems bounds the time and memory that a list can cost.
const maxItems = 200_000

const marksInState = "; marks are kept in the loop's state"

// ErrUnclear is why a list is refused that could be understood in more ways than one.
var ErrUnclear = errors.New("so the list is unclear")

// list is a source as it was read, before its items have keys.
type list struct {
	// Queue has all but the items.
	loop.Queue
	entries []entry
	// unclear is the first reason to doubt this reading.
	// Once a loop is underway its items are settled, and few reasons are looked for.
	unclear  error
	underway bool
	// known has the keys of the items that the loop has seen.
	known map[string]bool
	// withoutBoxes and withoutRows have Markdown read as if it had no such marks. hasBoxes means that it has either.
	withoutBoxes, withoutRows, hasBoxes bool
	// rewrite returns the file with marks applied. It is nil where nothing can be written.
	rewrite func(marks []placedMark) ([]byte, error)
}

// entry is an item as its source has it: ID may be empty, and DependsOn holds names as written.
type entry struct {
	loop.Item
	// groups are the names of the phases or epics that hold the item.
	groups []string
	// stage is the item's parallel_group.
	stage string
	// boxes or place is where its mark is, in Markdown or in YAML with a status.
	boxes []*box
	place yamldoc.Setting
}

type placedMark struct {
	loop.Mark
	index int
	// steps are those that were open when the loop first saw the item. Reopening it leaves the others ticked.
	steps []string
	// notes are those of all the marks that were merged.
	notes []string
}

func (m placedMark) finishes() bool { return m.Done != nil && *m.Done }
func (m placedMark) reopens() bool  { return m.Done != nil && !*m.Done }

// Source is where a queue comes from, with what a loop remembers of it.
type Source struct {
	loop.QueueSource
	// Root is the folder that a relative file is looked for under.
	Root string
	// Underway means that a loop has begun on the list. A doubt about it is then a warning, and no refusal.
	Underway bool
	// known and since let items be recognised when they are reworded, and the file when it is moved.
	known loop.Work
	since time.Time
}

// Of returns the source of a loop that has a queue.
func Of(root string, s loop.State) Source {
	return Source{*s.Terms.Queue, root, s.Work.Items != nil, s.Work, s.Clock.Started}
}

// Load reads a queue that no loop has worked on.
func Load(root string, source loop.QueueSource) (loop.Queue, error) {
	return Source{QueueSource: source, Root: root}.Load()
}

// Load reads the queue. An error names the file, the line and the cause.
func (s Source) Load() (loop.Queue, error) {
	named := s.File
	s.File = s.Locate()
	found, _, err := s.read()
	if err != nil {
		return loop.Queue{}, s.describe(err)
	}
	if found.unclear != nil {
		if !s.Underway || len(found.entries) == 0 {
			return loop.Queue{}, s.refuse(found.unclear)
		}
		found.warn("%v", found.unclear)
	}
	queue, err := found.link()
	queue.File, queue.Moved = s.File, s.File != named
	if len(s.Share) > 0 {
		share := slices.Sorted(slices.Values(s.Share))
		queue.Items = slices.DeleteFunc(queue.Items, func(item loop.Item) bool {
			_, ours := slices.BinarySearch(share, item.Key)
			return !ours
		})
	}
	for _, added := range s.Added {
		queue.Items = append(queue.Items, added.Item())
	}
	return queue, s.describe(err)
}

// Write applies marks to the file as it is now. A mark is dropped if its item is gone, or has no place for it.
func (s Source) Write(marks []loop.Mark) error {
	if s.File == "" || len(marks) == 0 {
		return nil
	}
	s.File = s.Locate()
	found, old, err := s.read()
	if err != nil || found.rewrite == nil {
		return s.describe(err)
	}
	indexOf, stepsOf := map[string]int{}, map[string][]string{}
	for i, e := range found.entries {
		indexOf[e.Key] = i
	}
	for _, record := range s.known.Items {
		stepsOf[record.Key] = record.Steps
	}
	var placed []placedMark
	for _, mark := range marks {
		if index, ok := indexOf[mark.Key]; ok {
			placed = append(placed, placedMark{Mark: mark, index: index, steps: stepsOf[mark.Key]})
		}
	}
	updated, err := found.rewrite(placed)
	if err != nil || bytes.Equal(updated, old) {
		return s.describe(err)
	}
	return disk.Replace(disk.Resolve(s.Root, s.File), updated)
}

func (s Source) refuse(cause error) error {
	err := s.describe(fmt.Errorf("%w, %w", cause, ErrUnclear))
	if s.Underway || s.File == "" {
		return err
	}
	return text.Hint(err, "Type `/loop-plan "+s.File+"` in your agent: it writes a prd.json, and keeps what is done")
}

func (s Source) describe(err error) error {
	if err == nil || s.File == "" {
		return err
	}
	return fmt.Errorf("%s: %w", s.File, disk.Cause(err))
}

// read returns the list with its keys and, for a file, its bytes.
func (s Source) read() (found *list, raw []byte, err error) {
	found = &list{underway: s.Underway, known: map[string]bool{}}
	for _, record := range s.known.Items {
		found.known[record.Key] = true
	}
	switch {
	case s.File != "":
		path, _ := filepath.Abs(disk.Resolve(s.Root, s.File))
		if raw, err = disk.Read(path); err == nil {
			err = found.readFile(filepath.ToSlash(path), raw)
		} else if errors.Is(err, fs.ErrNotExist) && s.onlyAddedAreOpen() {
			// A finished plan is often deleted before the review.
			err = nil
		}
	case s.Inline != "":
		err = found.readJSON([]byte(s.Inline))
		found.Markable, found.Reading = false, ""
	}
	if err != nil {
		return nil, nil, err
	}
	for i, step := range s.Steps {
		item := loop.Item{Title: step}
		if i > 0 {
			item.DependsOn = []string{position(i - 1)}
		}
		found.entries = append(found.entries, entry{Item: item})
	}
	for _, path := range s.Files {
		found.entries = append(found.entries, entry{Item: loop.Item{ID: path, Title: path}})
	}
	found.assignKeys()
	// A box or a table that the agent adds to a plan which had none does not change what its items are.
	for _, withoutRows := range []bool{false, true} {
		other := &list{underway: true, known: found.known, withoutBoxes: true, withoutRows: withoutRows}
		if found.hasBoxes && found.countKnown() < len(found.known) && other.readFile(s.File, raw) == nil {
			if other.assignKeys(); other.countKnown() > found.countKnown() {
				found = other
			}
		}
	}
	items := make([]*loop.Item, len(found.entries))
	for i := range items {
		items[i] = &found.entries[i].Item
	}
	s.known.Recognise(items)
	return found, raw, nil
}

func (s Source) onlyAddedAreOpen() bool {
	return len(s.Added) > 0 && !slices.ContainsFunc(s.known.Items, func(record loop.ItemState) bool {
		isIt := func(added loop.AddedItem) bool { return added.ID == record.Key }
		return !record.Done && !record.Excused && !slices.ContainsFunc(s.Added, isIt)
	})
}

func (l *list) countKnown() (count int) {
	for _, e := range l.entries {
		if l.known[e.Key] {
			count++
		}
	}
	return count
}

// readFile picks the reader for a file, by its name or else by its content.
func (l *list) readFile(name string, raw []byte) error {
	decoded, encoding, err := text.Decode(raw)
	if err != nil {
		return err
	}
	content, extension := string(decoded), strings.ToLower(path.Ext(name))
	switch {
	case extension == ".yaml" || extension == ".yml":
		return l.readYAML(content, encoding)
	case extension == ".jsonl" || extension == ".ndjson" || isJSONLines(content):
		return l.readJSONLines(content)
	case extension == ".json" || extension == ".jsonc" || extension == ".json5" || startsLikeJSON(content):
		return l.readJSON(raw)
	}
	doc, err := readOutline(content, encoding)
	if err != nil {
		return err
	}
	if len(doc.sections) > 1 && doc.sections[1].isTitle() {
		l.Title = doc.sections[1].title
	}
	markdown := extension == ".md" || extension == ".markdown"
	switch {
	case l.readFrontMatter(doc), l.readTaskTags(doc):
		return nil
	case len(doc.boxes) == 0 && holdsJSON(content) && (!markdown && !doc.hasTasks() || len(doc.sections) == 1):
		// JSON that was pasted into another file is an error, and no list.
		return l.readJSON(raw)
	case markdown || len(doc.boxes) > 0 || doc.hasTasks():
		return l.readPlan(doc, name)
	case among(" .csv .tsv .toml .xml .html .org .rst .adoc ", extension):
		l.doubt("we have no reader for %s files", extension)
	}
	return l.readLines(content)
}

// doubt notes a reason to refuse the list.
func (l *list) doubt(format string, args ...any) {
	if l.unclear == nil {
		l.unclear = fmt.Errorf(format, args...)
	}
}

// leaveOut notes something that looks like work, and is no item.
func (l *list) leaveOut(kind loop.LeftOut, title string) {
	i := slices.IndexFunc(l.LeftOut, func(other loop.LeftOut) bool { return other.Why == kind.Why })
	if i < 0 {
		i, l.LeftOut = len(l.LeftOut), append(l.LeftOut, kind)
	}
	l.LeftOut[i].Titles = append(l.LeftOut[i].Titles, title)
}

func errTooMany(line int) error {
	return text.ErrorAtf(line, "there are more than %d items; split the list", maxItems)
}
