package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
)

// MostCounted is far above any real usage, and low enough that sums cannot overflow.
const MostCounted = 1 << 40

// Sum adds up counts from a record that we do not control.
func Sum(record gjson.Result, fields ...string) (sum int64) {
	for _, field := range fields {
		sum += int64(min(max(record.Get(field).Num, 0), MostCounted))
	}
	return sum
}

// Tokens reads a usage whose input includes what came from the cache, given the names of its fields.
func Tokens(usage gjson.Result, input, cached string, outputs ...string) loop.Usage {
	reads := Sum(usage, cached)
	return loop.Usage{Tokens: max(Sum(usage, input)-reads, 0) + Sum(usage, outputs...), CacheReads: reads}
}

// Cursor is the place of a meter over transcripts that are written before their host's hooks fire.
type Cursor struct {
	// Since is when counting began, in Unix milliseconds.
	Since int64                  `json:"since"`
	Files map[string]*FileCursor `json:"files"`
}

// FileCursor is how far one transcript has been counted, and what its last usage record said.
type FileCursor struct {
	Offset int64  `json:"offset"`
	ID     string `json:"id,omitempty"`
	At     int64  `json:"at,omitempty"`
	Tokens int64  `json:"tokens,omitempty"`
	Reads  int64  `json:"reads,omitempty"`
}

// Counter returns what one line of a transcript adds, and keeps the file's cursor up to date.
type Counter func(*FileCursor, []byte) loop.Usage

// ReadCursor reads a stored cursor, or else starts one at the time given.
func ReadCursor(stored string, from time.Time) (c Cursor) {
	if json.Unmarshal([]byte(stored), &c) != nil || c.Files == nil {
		return Cursor{max(from.UnixMilli(), 0), map[string]*FileCursor{}}
	}
	return c
}

// Meter counts what is new in the event's transcript and in those of its subagents.
func (c Cursor) Meter(event Event, subagents []string, count Counter) (loop.Usage, string, error) {
	used, err := c.read(event.Transcript, count)
	err = MeterError(event, err)
	if err == nil {
		for _, path := range subagents {
			more, _ := c.read(path, count) // A file that cannot be read now is counted when it can.
			used = used.Plus(more)
		}
	}
	next, _ := json.Marshal(c) // Numbers and strings always encode.
	return used, string(next), err
}

// MeterError words a failure to read an event's transcript. It excuses a new conversation, which has
// none until its first turn is under way.
func MeterError(event Event, err error) error {
	if err == nil || event.Kind != Stop && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return fmt.Errorf("cannot read the conversation's transcript: %w", err)
}

func (c Cursor) read(path string, count Counter) (used loop.Usage, err error) {
	t, err := OpenTranscript(path)
	if err != nil {
		return used, err
	}
	defer t.Close()
	key := strconv.FormatInt(Digest([]byte(filepath.Base(path))), 36)
	if c.Files[key] == nil {
		c.Files[key] = &FileCursor{Offset: c.baseline(t, count)}
	}
	file := c.Files[key]
	// A file that has shrunk was rewritten, from records that have been counted.
	file.Offset = min(file.Offset, t.Size)
	for record := range t.Forward(file.Offset) {
		if more := count(file, record.Text); more != (loop.Usage{}) && !c.predates(record.Text) {
			used = used.Plus(more)
		}
		file.Offset = record.End
	}
	return used, nil
}

// baseline returns the offset of the last usage record from before counting began.
func (c Cursor) baseline(t *Transcript, count Counter) int64 {
	for record := range t.Backward(0) {
		if count(&FileCursor{}, record.Text).Tokens > 0 && c.predates(record.Text) {
			return record.Start
		}
	}
	return 0
}

func (c Cursor) predates(record []byte) bool {
	at := RecordTime(record)
	return at > 0 && at < c.Since
}

// ChangedIn lists the transcripts in a folder that have been written to since counting began.
func (c Cursor) ChangedIn(folder string) (paths []string) {
	// A file's time comes from a coarse clock, and can be a little before its last line's.
	since := c.Since - 2*time.Second.Milliseconds()
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && filepath.Ext(entry.Name()) == ".jsonl" && info.ModTime().UnixMilli() >= since {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// RecordTime returns a record's time in Unix milliseconds, or 0.
func RecordTime(record []byte) int64 {
	at, err := time.Parse(time.RFC3339, gjson.GetBytes(record, "timestamp").Str)
	if err != nil {
		return 0
	}
	return at.UnixMilli()
}
