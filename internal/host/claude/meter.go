package claude

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
)

const (
	// The terminal UI writes its transcript in batches, 100 ms apart. These bound the wait for one.
	stopWait = 2 * time.Second
	toolWait = 300 * time.Millisecond
	// subagentIdle is how long a subagent's file stays in the cursor after its last line.
	subagentIdle = 10 * time.Minute
	// A message's lines lie close together, so only the latest ids are remembered: more within one
	// read than in the cursor.
	idsRead, idsKept = 256, 4
)

// meterCursor says how far each file of a conversation has been counted.
type meterCursor struct {
	Transcript int64 `json:"t"`
	// Since, in Unix milliseconds, is where counting starts in a file that Files leaves out.
	Since int64 `json:"s,omitempty"`
	// Files is keyed by a subagent file's path under its folder, and by "" for the transcript.
	Files map[string]*fileCursor `json:"f"`
}

// fileCursor is one file's place, with what its latest messages and tool calls were counted as.
type fileCursor struct {
	Offset int64 `json:"o"`
	// Seen holds an id's digest, its tokens and its cache reads.
	Seen [][3]int64 `json:"m,omitempty"`
}

// meter is one call of Meter.
type meter struct {
	meterCursor
	used loop.Usage
	// call is the id of the tool call that is about to run. It is not spent yet, so reading ends there.
	call                   string
	callSeen, endsWithText bool
}

func (adapter) Meter(event host.Event, cursor string, from time.Time) (loop.Usage, string, error) {
	var m meter
	name := host.Digest([]byte(event.Transcript))
	if json.Unmarshal([]byte(cursor), &m.meterCursor) != nil || m.Transcript != name || m.Files == nil {
		m.meterCursor = meterCursor{name, max(from.UnixMilli(), 0), map[string]*fileCursor{}}
	}
	if event.Kind == host.Tool {
		m.call = gjson.GetBytes(event.Payload, "tool_use_id").Str
	}
	deadline := time.Now().Add(patience(event))
	for {
		err := m.readFile("", event.Transcript)
		m.readSubagents(filepath.Join(strings.TrimSuffix(event.Transcript, ".jsonl"), "subagents"))
		caughtUp := m.callSeen || event.Kind == host.Stop && m.endsWithText
		if !caughtUp && time.Now().Before(deadline) {
			time.Sleep(10 * time.Millisecond)
			continue
		}
		if err := host.MeterError(event, err); err != nil {
			return loop.Usage{}, cursor, err
		}
		for _, file := range m.Files {
			if file != nil {
				file.Seen = file.Seen[max(len(file.Seen)-idsKept, 0):]
			}
		}
		next, err := json.Marshal(m.meterCursor)
		return m.used, string(next), err
	}
}

// patience is how long to wait for the transcript to catch up with an event. It only can if the
// host that writes it is the one that started this process.
func patience(event host.Event) time.Duration {
	switch {
	case event.Estimate || event.Session == "" || os.Getenv(sessionVariable) != event.Session:
		return 0
	case event.Kind == host.Stop:
		return stopWait
	case event.Kind == host.Tool:
		return toolWait
	}
	return 0
}

// readSubagents counts the files that changed, and forgets idle ones to keep the cursor small.
func (m *meter) readSubagents(folder string) {
	idle := time.Now().Add(-subagentIdle).UnixMilli()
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

func (m *meter) readFile(key, path string) error {
	t, err := host.OpenTranscript(path)
	if err != nil {
		if key == "" && m.Files[key] == nil && errors.Is(err, fs.ErrNotExist) {
			m.Files[key] = &fileCursor{}
		}
		return err
	}
	defer t.Close()
	file := m.Files[key]
	if file == nil || file.Offset > t.Size {
		file = &fileCursor{Offset: offsetAt(t, m.Since)}
		m.Files[key] = file
	}
	for record := range t.Forward(file.Offset) {
		if bytes.Contains(record.Text, []byte(`"assistant"`)) {
			if fields := gjson.ParseBytes(record.Text); speakerOf(fields) == "assistant" {
				calls := fields.Get(`message.content.#(type=="tool_use")#`).Array()
				m.countTokens(file, fields.Get("message"))
				if !m.countCalls(file, calls) {
					return nil
				}
				if key == "" {
					m.endsWithText = len(calls) == 0 && fields.Get("message.stop_reason").Str != "tool_use"
				}
			}
		}
		if bytes.Contains(record.Text, []byte(`"model_call"`)) {
			m.countTokens(file, sideCall(gjson.ParseBytes(record.Text)))
		}
		file.Offset = record.End
	}
	return nil
}

// sideCall returns the answer to a request that the host made by itself, such as a compaction.
func sideCall(fields gjson.Result) gjson.Result { return fields.Get("attachment.came") }

// countTokens adds what a message's usage has grown by: every line of the message repeats it.
func (m *meter) countTokens(file *fileCursor, message gjson.Result) {
	now := readTokens(message.Get("usage"))
	seen, _ := file.entry(message.Get("id").Str)
	more := loop.Usage{Tokens: max(now.input+now.output-seen[1], 0), CacheReads: max(now.cacheReads-seen[2], 0)}
	seen[1], seen[2] = seen[1]+more.Tokens, seen[2]+more.CacheReads
	m.used = m.used.Plus(more)
}

// tokens is the usage of one request.
type tokens struct{ input, output, cacheReads int64 }

func readTokens(usage gjson.Result) tokens {
	return tokens{
		input:      host.Sum(usage, "input_tokens", "cache_creation_input_tokens"),
		output:     host.Sum(usage, "output_tokens"),
		cacheReads: host.Sum(usage, "cache_read_input_tokens"),
	}
}

// countCalls reports false when it meets the call that is about to run.
func (m *meter) countCalls(file *fileCursor, calls []gjson.Result) bool {
	for _, call := range calls {
		id := call.Get("id").Str
		if id != "" && id == m.call {
			m.callSeen = true
			return false
		}
		if _, known := file.entry(id); !known {
			m.used.ToolCalls++
		}
	}
	return true
}

// entry returns what id was counted as, and makes it the latest. An empty id is always new.
func (f *fileCursor) entry(id string) (counted *[3]int64, known bool) {
	entry := [3]int64{host.Digest([]byte(id))}
	if id == "" {
		return &entry, false
	}
	i := slices.IndexFunc(f.Seen, func(seen [3]int64) bool { return seen[0] == entry[0] })
	if i >= 0 {
		entry = f.Seen[i]
		f.Seen = slices.Delete(f.Seen, i, i+1)
	}
	f.Seen = append(f.Seen[max(len(f.Seen)-idsRead, 0):], entry)
	return &f.Seen[len(f.Seen)-1], i >= 0
}

// offsetAt returns the end of the last message from before a time in Unix milliseconds.
func offsetAt(t *host.Transcript, since int64) int64 {
	for record := range t.Backward(0) {
		if !bytes.Contains(record.Text, []byte(`"timestamp"`)) {
			continue
		}
		at, fields := host.RecordTime(record.Text), gjson.ParseBytes(record.Text)
		if at != 0 && at < since && (speakerOf(fields) != "" || sideCall(fields).Exists()) {
			return record.End
		}
	}
	return 0
}
