package copilot

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
)

// longestLag is how long an event waits for the transcript to catch up.
const longestLag = 3 * time.Second

func sessionsDir() string { return filepath.Join(userDir(), "session-state") }

// transcriptOf returns the path that only a stop's payload gives. Subagents write to their conversation's.
func transcriptOf(session string) string {
	if !filepath.IsLocal(session) {
		return ""
	}
	return filepath.Join(sessionsDir(), session, "events.jsonl")
}

// conversationOf returns the conversation that a subagent works for, given its parent. If that is a subagent too,
// only a transcript can tell, and the right one has just been written to.
func conversationOf(parent string) string {
	if disk.Exists(filepath.Dir(transcriptOf(parent))) {
		return parent
	}
	sessions, err := os.ReadDir(sessionsDir())
	conversation := parent
	await(func() bool {
		for _, session := range sessions {
			path := transcriptOf(session.Name())
			info, err := os.Stat(path)
			if err == nil && time.Since(info.ModTime()) < time.Minute && mentions(path, parent) {
				conversation = session.Name()
				return true
			}
		}
		return err != nil
	})
	return conversation
}

// await gives Copilot CLI time to write something down, which it does in the background.
func await(written func() bool) {
	for deadline := time.Now().Add(longestLag); !written() && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
}

func mentions(path, agent string) bool {
	for record := range host.NewestFirst(path, host.MostRead) {
		if strings.Contains(record.Raw, `"agentId":"`+agent+`"`) {
			return true
		}
	}
	return false
}

// catchUp waits for the record of the event itself, since the message before it is not always written by then.
func catchUp(event host.Event) {
	at := host.RecordTime(event.Payload)
	if time.Since(time.UnixMilli(at)).Abs() > time.Minute {
		// It has no time, or whatever came before it is long written.
		return
	}
	await(func() bool {
		for record := range host.NewestFirst(event.Transcript, host.MostRead) {
			return host.RecordTime([]byte(record.Raw)) >= at
		}
		// After a quick first turn there is only the session's folder.
		return event.Transcript == "" || !disk.Exists(filepath.Dir(event.Transcript))
	})
}

// Inspect walks back to the prompt of this pass. A command typed since then may never reach the prompt hook, because
// after a tool call it goes straight to the model. But the transcript has it at once. A position is a reply's id.
func (adapter) Inspect(stop host.Event, since string) host.Pass {
	catchUp(stop)
	pass := host.Pass{BlockCap: blockCap, FixedCap: true}
	t, err := host.OpenTranscript(stop.Transcript)
	if err != nil {
		if stop.Transcript != "" {
			pass.Halted = "the agent's reply cannot be read from Copilot CLI's transcript"
		}
		return pass
	}
	defer t.Close()
	replied := false
	for record := range t.Backward(t.Size - host.MostRead) {
		// A record's type comes first, so most are not read to their end.
		get := func(path string) string { return gjson.GetBytes(record.Text, path).Str }
		var command string
		switch kind := get("type"); {
		case kind == "skill.invoked" || kind == "skill.invoked_ref":
			if get("data.trigger") == "user-invoked" {
				command = host.OwnCommand(get("data.name"))
			}
		case kind == "session.usage_record" && pass.Route.Model == "" && get("agentId") == "":
			pass.Route = host.Route{Provider: get("data.usage.byokKind"), Model: get("data.usage.model")}
		case kind == "abort" && get("agentId") == "":
			// Background work has started a turn since Esc.
			pass.Halted = "it was interrupted"
		case kind == "assistant.message" && !replied && get("agentId") == "":
			pass.Position, replied = get("id"), true
			if since == "" || since != pass.Position {
				pass.Message = get("data.content")
			}
		case kind == "user.message" && get("agentId") == "":
			if get("data.delivery") != "steering" {
				return pass
			}
			command, _ = host.TypedCommand(get("data.content"), "/")
		}
		if command == host.CancelCommand {
			pass.Held = []string{"/" + command}
		}
	}
	return pass
}

func (adapter) Meter(event host.Event, cursor string, from time.Time) (loop.Usage, string, error) {
	if !event.Estimate {
		catchUp(event)
	}
	return host.ReadCursor(cursor, from).Meter(event, nil, countRecord)
}

// countRecord counts a tool call once it has a result, so the call that is about to run is left out.
func countRecord(_ *host.FileCursor, record []byte) (used loop.Usage) {
	switch gjson.GetBytes(record, "type").Str {
	case "session.usage_record":
		return readTokens(gjson.GetBytes(record, "data.usage"))
	case "session.compaction_complete":
		return readTokens(gjson.GetBytes(record, "data.compactionTokensUsed"))
	case "tool.execution_complete":
		// The calls that the user or Copilot CLI itself makes have no model.
		if gjson.GetBytes(record, "data.model").Exists() {
			used.ToolCalls = 1
		}
	}
	return used
}

func readTokens(usage gjson.Result) loop.Usage {
	return host.Tokens(usage, "inputTokens", "cacheReadTokens", "outputTokens")
}
