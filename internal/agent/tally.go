package agent

import (
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Conversation lets a pass continue an earlier one.
type Conversation struct {
	ID string `json:"ID"`
	// Total is the usage so far, for a host that counts from the conversation's start.
	Total loop.Usage `json:"Total"`
}

// Progress is how far a pass has come.
type Progress struct {
	// Tool is the call under way, on one safe line.
	Tool  string
	Usage loop.Usage
	// Retry is set while the host itself waits to try a request again.
	Retry *Failure
}

// Result is how a pass came out.
type Result struct {
	// Message is the agent's last message. It is empty when the pass failed or was cut short.
	Message      string
	Conversation Conversation
	Usage        loop.Usage
	Failure      *Failure
	// Waited is how long the host had been retrying when the pass ended.
	Waited time.Duration
	// Denied names the tools that the host's permissions refused, and Grant the host's flags that allow them.
	Denied []string
	Grant  string
	// Refused lists the shell calls that --deny stopped without the hook's help.
	Refused []string
	// Unguarded means that the host turned down some of what enforces --deny.
	Unguarded bool
}

// tally is what a reader has made of the output so far.
type tally struct {
	Result
	tool  string
	retry *Failure
	// began means that the host got as far as a conversation, and ended that it reported the turn's end.
	began, ended bool
}

// mostListed bounds the lists that an agent can make grow.
const mostListed = 20

// say records a message, which is the last one until something follows it.
func (t *tally) say(text string) {
	t.Message, t.tool, t.retry, t.Failure = text, "", nil, nil
}

// call records the start of a tool call.
func (t *tally) call(name, detail string) {
	t.say("")
	t.tool = text.OneLine(name+" "+detail, 120)
	t.Usage.ToolCalls++
}

func (t *tally) deny(tool, grant string) {
	t.Denied, t.Grant = including(t.Denied, text.OneLine(tool, 60)), grant
}

// spent replaces all the figures but the count of tool calls.
func (t *tally) spent(usage loop.Usage) {
	usage.ToolCalls = t.Usage.ToolCalls
	t.Usage = usage
}

// toolDetail picks the argument that says most about a call.
func toolDetail(input gjson.Result) string {
	for _, key := range []string{"command", "file_path", "filePath", "pattern", "url", "query", "description"} {
		if value := input.Get(key).Str; value != "" {
			return value
		}
	}
	return ""
}

func including(list []string, entry string) []string {
	if len(list) == mostListed || slices.Contains(list, entry) {
		return list
	}
	return append(list, entry)
}

// ends keeps the start and the end of a long output.
type ends struct {
	keep       int
	head, tail []byte
	cut        bool
}

func (e *ends) Write(output []byte) (int, error) {
	room := min(e.keep-len(e.head), len(output))
	e.head, e.tail = append(e.head, output[:room]...), append(e.tail, output[room:]...)
	if len(e.tail) > 2*e.keep {
		e.tail, e.cut = append(e.tail[:0], e.tail[len(e.tail)-e.keep:]...), true
	}
	return len(output), nil
}

func (e *ends) String() string {
	if e.cut {
		return string(e.head) + "\n…\n" + string(e.tail)
	}
	return string(e.head) + string(e.tail)
}
