package claude

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
)

// heldText is how much of a queued message is kept: enough to tell what it is.
const heldText = 4096

// scanner gathers, from the lines since the stop before, the tool calls and the host's queue.
type scanner struct {
	// awaitedTurn is the id of a turn whose first line is still to come.
	awaitedTurn []byte
	// inEarlierTurn means that the transcript has not caught up with that turn.
	inEarlierTurn bool
	queue         []queued

	// escaped means that Esc ended the turn before. Unless the user speaks next, no hook hears of it.
	escaped, wokenAfterEsc bool

	usedTool              bool
	stops, stopsAfterTool int
}

// queued is a message that the host holds until the turn ends.
type queued struct {
	offset int64
	text   string
}

func (q queued) typed() bool { return q.text != "" && !isNotification(q.text) }

// recall reads again the records that were waiting at the stop before.
func (s *scanner) recall(t *host.Transcript, offsets []int64) {
	for _, offset := range offsets {
		for record := range t.Forward(offset) {
			s.readQueue(record)
			break
		}
	}
}

// read parses only the lines that a byte search picks out. Each search starts with a rare byte.
func (s *scanner) read(record host.Line) {
	has := func(text string) bool { return bytes.Contains(record.Text, []byte(text)) }
	if len(s.awaitedTurn) > 0 && has(`ype":"user"`) && !has(`Meta":true`) {
		switch {
		case !bytes.Contains(record.Text, s.awaitedTurn):
			s.escaped, s.inEarlierTurn = has(`":"[Request interrupted by user`), has(`"promptId"`)
		case has(`_result"`):
			s.awaitedTurn, s.inEarlierTurn = nil, false
		default:
			// The prompt that starts this turn. Whatever was queued before it was lost when the host quit.
			*s = scanner{stops: s.stops + 1, wokenAfterEsc: s.escaped && has(`":"<task-notification>`)}
		}
	}
	if has(`queue-operation"`) {
		s.readQueue(record)
	}
	if has(`_hook_summary"`) && endsPass(gjson.ParseBytes(record.Text)) {
		s.stops++
		if s.usedTool {
			s.stopsAfterTool++
		}
	}
	if (!s.usedTool || s.stopsAfterTool > 0) && has(`_use"`) {
		fields := gjson.ParseBytes(record.Text)
		if fields.Get(`message.content.#(type=="tool_use")`).Exists() &&
			speakerOf(fields) == "assistant" && !fields.Get("isSidechain").Bool() {
			s.usedTool, s.stopsAfterTool = true, 0
		}
	}
}

func (s *scanner) readQueue(record host.Line) {
	fields := gjson.ParseBytes(record.Text)
	if fields.Get("type").Str != "queue-operation" {
		return
	}
	text := strings.TrimSpace(fields.Get("content").Str)
	switch operation := fields.Get("operation").Str; {
	case operation == "enqueue":
		if len(s.queue) == mostHeld {
			s.drop(func(q queued) bool { return !q.typed() })
		}
		start := strings.Clone(text[:min(len(text), heldText)])
		s.queue = append(s.queue, queued{record.Start, strings.ToValidUTF8(start, "")})
	case operation != "dequeue" && operation != "remove" && operation != "popAll":
	case text != "":
		// Even popAll names what it took back, and can leave a command in the queue.
		if i := slices.IndexFunc(s.queue, func(q queued) bool { return q.matches(text) }); i >= 0 {
			s.queue = slices.Delete(s.queue, i, i+1)
		}
	case operation == "popAll":
		s.queue = slices.DeleteFunc(s.queue, queued.typed)
	default:
		// Within a turn the host delivers text, and keeps commands.
		s.drop(func(q queued) bool { return operation == "remove" && !strings.HasPrefix(q.text, "/") })
	}
}

func (q queued) matches(text string) bool {
	return q.text == text || len(text) > heldText && q.text != "" && strings.HasPrefix(text, q.text)
}

// drop removes the oldest message that is preferred, or else the oldest.
func (s *scanner) drop(preferred func(queued) bool) {
	if i := max(slices.IndexFunc(s.queue, preferred), 0); i < len(s.queue) {
		s.queue = slices.Delete(s.queue, i, i+1)
	}
}
