package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
)

// ledger is the cursor of a meter over transcripts that are written before their host's hooks fire.
type ledger struct {
	// Since is when counting began, in Unix milliseconds.
	Since int64               `json:"since"`
	Files map[string]*account `json:"files"`
}

// account is how far one transcript has been counted, and what its last usage record said.
type account struct {
	Offset int64  `json:"offset"`
	ID     string `json:"id,omitempty"`
	At     int64  `json:"at,omitempty"`
	Tokens int64  `json:"tokens,omitempty"`
	Reads  int64  `json:"reads,omitempty"`
}

// counter returns what one line of a transcript adds, and keeps the account up to date.
type counter func(*account, []byte) loop.Usage

func openLedger(cursor string, from time.Time) ledger {
	var l ledger
	if json.Unmarshal([]byte(cursor), &l) != nil || l.Files == nil {
		return ledger{max(from.UnixMilli(), 0), map[string]*account{}}
	}
	return l
}

// meter counts what is new in the event's transcript and in those of its subagents.
func (l ledger) meter(event Event, subagents []string, count counter) (loop.Usage, string, error) {
	used, err := l.read(event.Transcript, count)
	// A new conversation may have no transcript until its first turn is under way.
	if err != nil && (event.Kind == Stop || !errors.Is(err, fs.ErrNotExist)) {
		err = fmt.Errorf("cannot read the conversation's transcript: %w", err)
	} else {
		err = nil
		for _, path := range subagents {
			more, _ := l.read(path, count) // A file that cannot be read now is counted when it can.
			used = used.Plus(more)
		}
	}
	next, _ := json.Marshal(l) // Numbers and strings always encode.
	return used, string(next), err
}

func (l ledger) read(path string, count counter) (used loop.Usage, err error) {
	t, err := openTranscript(path)
	if err != nil {
		return used, err
	}
	defer t.close()
	key := strconv.FormatInt(digest([]byte(filepath.Base(path))), 36)
	acct := l.Files[key]
	if acct == nil {
		acct = l.open(t, count)
		l.Files[key] = acct
	} else if acct.Offset > t.size {
		acct.Offset = t.size // The file was rewritten, from records that have been counted.
	}
	for record := range t.forward(acct.Offset) {
		if more := count(acct, record.Text); more != (loop.Usage{}) && !l.predates(record.Text) {
			used = used.Plus(more)
		}
		acct.Offset = record.End
	}
	return used, nil
}

// open starts an account at the last usage record from before the ledger, which is its baseline.
func (l ledger) open(t *transcript, count counter) *account {
	for record := range t.backward(0) {
		if count(&account{}, record.Text).Tokens > 0 && l.predates(record.Text) {
			return &account{Offset: record.Start}
		}
	}
	return &account{}
}

func (l ledger) predates(record []byte) bool {
	at := recordTime(record)
	return at > 0 && at < l.Since
}

// changed reports whether a transcript has been written to since counting began. A file's time comes
// from a coarse clock, and can be a little before its last line's.
func (l ledger) changed(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && filepath.Ext(entry.Name()) == ".jsonl" && info.ModTime().Add(2*time.Second).UnixMilli() >= l.Since
}

// recordTime returns a record's time in Unix milliseconds, or 0.
func recordTime(record []byte) int64 {
	at, err := time.Parse(time.RFC3339, gjson.GetBytes(record, "timestamp").Str)
	if err != nil {
		return 0
	}
	return at.UnixMilli()
}
