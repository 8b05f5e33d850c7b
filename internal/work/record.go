package work

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"ralph-loop/internal/loop"
)

// Checkpoint is a saved tree, with all that git's tree leaves out.
type Checkpoint struct {
	loop.Checkpoint
	Loop string
	// Moment is where the loop stood.
	Moment loop.Moment
	timeline

	saved time.Time
	// dirty lists the files with uncommitted changes, and excluded those that exist but are not saved.
	dirty, excluded []string
	// staged holds the index's entries that differed from HEAD, as "MODE ID\tPATH".
	staged []string
	// branches lists the repository's, at a loop's start or resume.
	branches []string
	// watched lists the excluded files that are the user's, in ignoredAtStart. stamps has the latest version of each
	// that only the user has changed.
	watched, stamps []string

	// bytes is the tree of the files' exact bytes. Without it, those are Tree's.
	bytes string
	// usualMode is a new folder's, from which the modes of most files follow. Without it, only the tree is known.
	usualMode fs.FileMode
	// exact has the files that may not be what the trees and usualMode say, and the folders with another mode.
	exact map[string]file

	// replaced has what a rollback was about to overwrite, delete or create, in an undo.
	replaced map[string]file
}

// IsUndo reports whether the checkpoint holds what something was about to replace.
func (c Checkpoint) IsUndo() bool { return strings.HasPrefix(c.Name, undoPrefix) }

// encode writes a line for each fact, with Go's quoting, which unlike JSON keeps any bytes of a file name.
func (c Checkpoint) encode() []byte {
	var text bytes.Buffer
	line := func(key string, values ...string) {
		for _, value := range values {
			if value != "" {
				text.WriteString(key + " " + strconv.Quote(value) + "\n")
			}
		}
	}
	files := func(key string, files map[string]file) {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			f := files[name]
			line(key, fmt.Sprintf("%o,%s,%s,%s", uint32(f.mode), f.form, f.id, name))
		}
	}
	fmt.Fprintf(&text, "tree %s\nparent %s\n", c.Tree, c.Head)
	fmt.Fprintf(&text, "saved %d\nmoves %d\nstashes %d\nmode %d\n", c.saved.UnixNano(), c.Moves, c.Stashes, c.usualMode)
	line("bytes", c.bytes)
	line("branch", c.Branch)
	moment, _ := json.Marshal(c.Moment)
	line("moment", string(moment))
	line("dirty", c.dirty...)
	line("excluded", c.excluded...)
	line("staged", c.staged...)
	line("known-branch", c.branches...)
	line("watched", c.watched...)
	line("stamp", c.stamps...)
	line("at", c.at)
	if c.stopped {
		line("stopped", "true")
	}
	for _, name := range slices.Sorted(maps.Keys(c.owners)) {
		line("owner", string(c.owners[name])+" "+name)
	}
	for _, t := range c.others {
		line(map[bool]string{true: "edit", false: "others"}[t.isEdit], t.From+" "+t.To)
	}
	files("exact", c.exact)
	files("replaced", c.replaced)
	return text.Bytes()
}

func decode(encoded string) Checkpoint {
	c := Checkpoint{exact: map[string]file{}, replaced: map[string]file{}}
	c.owners = map[string]Hand{}
	texts := map[string]*string{"bytes": &c.bytes, "branch": &c.Branch, "at": &c.at}
	lists := map[string]*[]string{
		"dirty": &c.dirty, "excluded": &c.excluded, "staged": &c.staged, "known-branch": &c.branches,
		"watched": &c.watched, "stamp": &c.stamps,
	}
	files := map[string]map[string]file{"exact": c.exact, "replaced": c.replaced}
	for line := range strings.SplitSeq(encoded, "\n") {
		key, value, _ := strings.Cut(line, " ")
		text, _ := strconv.Unquote(value)
		number, _ := strconv.ParseInt(value, 10, 64)
		first, rest, _ := strings.Cut(text, " ")
		switch fields := strings.SplitN(text, ",", 4); {
		case key == "tree":
			c.Tree = value
		case key == "parent":
			c.Head = value
		case key == "saved":
			c.saved = time.Unix(0, number)
		case key == "moves":
			c.Moves = int(number)
		case key == "stashes":
			c.Stashes = int(number)
		case key == "mode":
			c.usualMode = fs.FileMode(number)
		case key == "moment":
			_ = json.Unmarshal([]byte(text), &c.Moment)
		case key == "stopped":
			c.stopped = true
		case key == "owner":
			c.owners[rest] = Hand(first)
		case key == "others" || key == "edit":
			c.others = append(c.others, turn{Step{first, rest}, key == "edit"})
		case texts[key] != nil:
			*texts[key] = text
		case lists[key] != nil:
			*lists[key] = append(*lists[key], text)
		case files[key] != nil && len(fields) == 4:
			mode, _ := strconv.ParseUint(fields[0], 8, 32)
			files[key][fields[3]] = file{mode: fs.FileMode(mode), form: form(fields[1]), id: fields[2]}
		}
	}
	return c
}
