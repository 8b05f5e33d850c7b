// Package queue reads every kind of work list into one model, and writes marks back in the list's own style.
package queue

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// maxItems bounds the time and memory that a list can cost.
const maxItems = 200_000

// list is a source as it was read, before its items have keys.
type list struct {
	entries  []entry
	gates    []string
	markable bool
	warnings []string
	// rewrite returns the file with marks applied. It is nil where nothing can be written.
	rewrite func(marks []placedMark) []byte
}

// entry is an item as its source has it: ID may be empty, and DependsOn holds names as written.
type entry struct {
	loop.Item
	// groups are the names of the phases or epics that hold the item.
	groups []string
}

type placedMark struct {
	loop.Mark
	index int
}

// Load reads a queue. A relative file is looked for under root. An error names the file, the line and the cause.
func Load(root string, source loop.QueueSource) (loop.Queue, error) {
	found, _, err := read(root, source)
	if err != nil {
		return loop.Queue{}, describe(source, err)
	}
	queue, err := found.link()
	if len(source.Share) > 0 {
		share := slices.Sorted(slices.Values(source.Share))
		queue.Items = slices.DeleteFunc(queue.Items, func(item loop.Item) bool {
			_, ours := slices.BinarySearch(share, item.Key)
			return !ours
		})
	}
	return queue, describe(source, err)
}

// Write applies marks to the source's file as it is now. A mark is dropped if its item is gone, or has no place for it.
func Write(root string, source loop.QueueSource, marks []loop.Mark) error {
	if source.File == "" || len(marks) == 0 {
		return nil
	}
	found, old, err := read(root, source)
	if err != nil || found.rewrite == nil {
		return describe(source, err)
	}
	indexOf := found.assignKeys()
	var placed []placedMark
	for _, mark := range marks {
		if index, ok := indexOf[mark.Key]; ok {
			placed = append(placed, placedMark{mark, index})
		}
	}
	if updated := found.rewrite(placed); !bytes.Equal(updated, old) {
		return disk.Replace(disk.Resolve(root, source.File), updated)
	}
	return nil
}

func describe(source loop.QueueSource, err error) error {
	if err == nil || source.File == "" {
		return err
	}
	return fmt.Errorf("%s: %w", source.File, disk.Cause(err))
}

// read returns a source's list and, for a file, its bytes.
func read(root string, source loop.QueueSource) (*list, []byte, error) {
	switch {
	case source.File != "":
		raw, err := disk.Read(disk.Resolve(root, source.File))
		if err != nil {
			return nil, nil, err
		}
		found, err := parse(source.File, raw)
		return found, raw, err
	case source.Inline != "":
		found, err := parseJSON([]byte(source.Inline))
		if err == nil {
			found.markable = false
		}
		return found, nil, err
	}
	found := &list{}
	for i, step := range source.Steps {
		item := loop.Item{Title: step}
		if i > 0 {
			item.DependsOn = []string{position(i - 1)}
		}
		found.entries = append(found.entries, entry{Item: item})
	}
	for _, path := range source.Files {
		found.entries = append(found.entries, entry{Item: loop.Item{ID: path, Title: path}})
	}
	return found, nil, nil
}

func parse(name string, raw []byte) (*list, error) {
	extension := strings.ToLower(filepath.Ext(name))
	switch extension {
	case ".json", ".jsonc", ".json5":
		return parseJSON(raw)
	case ".yaml", ".yml":
		return nil, text.ErrorAt(1,
			"a queue is JSON, a Markdown checklist or plain text; give a YAML loop plan to --plan")
	}
	decoded, encoding, err := text.Decode(raw)
	if err != nil {
		return nil, err
	}
	content := string(decoded)
	if startsLikeJSON(content) {
		return parseJSON(raw)
	}
	if found, err := parseChecklist(content, encoding); found != nil || err != nil {
		return found, err
	}
	if holdsJSON(content) {
		return parseJSON(raw)
	}
	return parsePlain(content, extension == ".md" || extension == ".markdown")
}

func errTooMany(line int) error {
	return text.ErrorAt(line, fmt.Sprintf("there are more than %d items; split the list", maxItems))
}
