package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
)

const (
	// The terminal UI writes its transcript in batches, 100 ms apart. These bound the wait for one.
	claudeStopWait = 2 * time.Second
	claudeToolWait = 300 * time.Millisecond
	// claudeIdle is how long a subagent's file stays in the cursor after its last line.
	claudeIdle = 10 * time.Minute
	// A message's lines lie close together, so only the latest ids are remembered: more within one
	// read than in the cursor.
	claudeIDsRead, claudeIDsKept = 256, 4
)

// claudeCursor says how far each file of a conversation has been counted.
type claudeCursor struct {
	Transcript int64 `json:"t"`
	// Since, in Unix milliseconds, is where counting starts in a file that Files leaves out.
	Since int64 `json:"s,omitempty"`
	// Files is keyed by a subagent file's path under its folder, and by "" for the transcript.
	Files map[string]*claudeTally `json:"f"`
}

// claudeTally is one file's place, with what its latest messages and tool calls were counted as.
type claudeTally struct {
	Offset int64 `json:"o"`
	// Seen holds an id's digest, its tokens and its cache reads.
	Seen [][3]int64 `json:"m,omitempty"`
}

// claudeMeter is one call of Meter.
type claudeMeter struct {
	claudeCursor
	used loop.Usage
	// call is the id of the tool call that is about to run. It is not spent yet, so reading ends there.
	call                   string
	callSeen, endsWithText bool
}

func (claude) Meter(event Event, cursor string, from time.Time) (loop.Usage, string, error) {
	var m claudeMeter
	name := digest([]byte(event.Transcript))
	if json.Unmarshal([]byte(cursor), &m.claudeCursor) != nil || m.Transcript != name || m.Files == nil {
		m.claudeCursor = claudeCursor{name, max(from.UnixMilli(), 0), map[string]*claudeTally{}}
	}
	if event.Kind == Tool {
		m.call = gjson.GetBytes(event.Payload, "tool_use_id").Str
	}
	deadline := time.Now().Add(claudePatience(event))
	for {
		err := m.readFile("", event.Transcript)
		m.readSubagents(filepath.Join(strings.TrimSuffix(event.Transcript, ".jsonl"), "subagents"))
		if caughtUp := m.callSeen || event.Kind == Stop && m.endsWithText; !caughtUp && time.Now().Before(deadline) {
			time.Sleep(10 * time.Millisecond)
			continue
		}
		// A new conversation has no transcript until its first turn is under way.
		if err != nil && (event.Kind == Stop || !errors.Is(err, fs.ErrNotExist)) {
			return loop.Usage{}, cursor, fmt.Errorf("cannot read the conversation's transcript: %w", err)
		}
		for _, tally := range m.Files {
			if tally != nil {
				tally.Seen = tally.Seen[max(len(tally.Seen)-claudeIDsKept, 0):]
			}
		}
		next, err := json.Marshal(m.claudeCursor)
		return m.used, string(next), err
	}
}

// claudePatience is how long to wait for the transcript to catch up with an event. It only can if the
// host that writes it is the one that started this process.
func claudePatience(event Event) time.Duration {
	switch {
	case event.Estimate || event.Session == "" || os.Getenv("CLAUDE_CODE_SESSION_ID") != event.Session:
		return 0
	case event.Kind == Stop:
		return claudeStopWait
	case event.Kind == Tool:
		return claudeToolWait
	}
	return 0
}

// readSubagents counts the files that changed, and forgets idle ones to keep the cursor small.
func (m *claudeMeter) readSubagents(folder string) {
	idle := time.Now().Add(-claudeIdle).UnixMilli()
	since := m.Since
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(strings.TrimSuffix(path, ".record"), ".jsonl") {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return nil
		}
		key, changed := strings.TrimPrefix(path, folder), info.ModTime().UnixMilli()
		// A file's time comes from a coarse clock, and can be a little before its last line's.
		if m.Files[key] == nil && changed < m.Since-time.Second.Milliseconds() {
			return nil
		}
		if m.readFile(key, path) == nil && changed < idle-time.Minute.Milliseconds() {
			delete(m.Files, key)
			since = max(since, idle)
		}
		return nil
	})
	m.Since = since
}

func (m *claudeMeter) readFile(key, path string) error {
	t, err := openTranscript(path)
	if err != nil {
		if key == "" && m.Files[key] == nil && errors.Is(err, fs.ErrNotExist) {
			m.Files[key] = &claudeTally{}
		}
		return err
	}
	defer t.close()
	tally := m.Files[key]
	if tally == nil || tally.Offset > t.size {
		tally = &claudeTally{Offset: claudeOffsetAt(t, m.Since)}
		m.Files[key] = tally
	}
	for record := range t.forward(tally.Offset) {
		if bytes.Contains(record.Text, []byte(`"assistant"`)) {
			if fields := gjson.ParseBytes(record.Text); claudeSpeaker(fields) == "assistant" {
				calls := fields.Get(`message.content.#(type=="tool_use")#`).Array()
				m.countTokens(tally, fields.Get("message"))
				if !m.countCalls(tally, calls) {
					return nil
				}
				if key == "" {
					m.endsWithText = len(calls) == 0 && fields.Get("message.stop_reason").Str != "tool_use"
				}
			}
		}
		if bytes.Contains(record.Text, []byte(`"model_call"`)) {
			m.countTokens(tally, claudeSideCall(gjson.ParseBytes(record.Text)))
		}
		tally.Offset = record.End
	}
	return nil
}

// claudeSideCall returns the answer to a request that the host made by itself, such as a compaction.
func claudeSideCall(fields gjson.Result) gjson.Result { return fields.Get("attachment.came") }

// countTokens adds what a message's usage has grown by: every line of the message repeats it.
func (m *claudeMeter) countTokens(tally *claudeTally, message gjson.Result) {
	usage := message.Get("usage")
	count := func(name string) int64 { return amount(usage.Get(name)) }
	tokens := count("input_tokens") + count("output_tokens") + count("cache_creation_input_tokens")
	seen, _ := tally.entry(message.Get("id").Str)
	more := loop.Usage{Tokens: max(tokens-seen[1], 0), CacheReads: max(count("cache_read_input_tokens")-seen[2], 0)}
	seen[1], seen[2] = seen[1]+more.Tokens, seen[2]+more.CacheReads
	m.used = m.used.Plus(more)
}

// countCalls reports false when it meets the call that is about to run.
func (m *claudeMeter) countCalls(tally *claudeTally, calls []gjson.Result) bool {
	for _, call := range calls {
		id := call.Get("id").Str
		if id != "" && id == m.call {
			m.callSeen = true
			return false
		}
		if _, known := tally.entry(id); !known {
			m.used.ToolCalls++
		}
	}
	return true
}

// entry returns what id was counted as, and makes it the latest. An empty id is always new.
func (t *claudeTally) entry(id string) (counted *[3]int64, known bool) {
	entry := [3]int64{digest([]byte(id))}
	if id == "" {
		return &entry, false
	}
	i := slices.IndexFunc(t.Seen, func(seen [3]int64) bool { return seen[0] == entry[0] })
	if i >= 0 {
		entry = t.Seen[i]
		t.Seen = slices.Delete(t.Seen, i, i+1)
	}
	t.Seen = append(t.Seen[max(len(t.Seen)-claudeIDsRead, 0):], entry)
	return &t.Seen[len(t.Seen)-1], i >= 0
}

// claudeOffsetAt returns the end of the last message from before a time in Unix milliseconds.
func claudeOffsetAt(t *transcript, since int64) int64 {
	for record := range t.backward(0) {
		if !bytes.Contains(record.Text, []byte(`"timestamp"`)) {
			continue
		}
		fields := gjson.ParseBytes(record.Text)
		at, err := time.Parse(time.RFC3339, fields.Get("timestamp").Str)
		if err == nil && at.UnixMilli() < since && (claudeSpeaker(fields) != "" || claudeSideCall(fields).Exists()) {
			return record.End
		}
	}
	return 0
}
