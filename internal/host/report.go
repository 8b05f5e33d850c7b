package host

import (
	"cmp"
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
	// Retry is set while the host itself waits to try a request again, or for a background command.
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
	// Denied names the tools that the host's permissions refused, and Grants the flags that those need beside
	// CommandArgs.
	Denied, Grants []string
	// SandboxFault is what the host's sandbox said, if no command could start in it.
	SandboxFault string
	// Refused lists the shell calls that --deny stopped.
	Refused []string
	// Reads counts the calls that read or searched files, and Unread has those that failed to.
	Reads  int
	Unread []Unread
	// Model is the one that answered, for a host whose models name their provider.
	Model string
	// Warnings are what else the user should know of the pass.
	Warnings []string
}

// Unread is a file or folder that a tool could not read. The path is empty if the call named none.
type Unread struct{ Path, Cause string }

// Report is what a Reader has made of the output so far.
type Report struct {
	Result
	// Tool and Retry are as in Progress.
	Tool  string
	Retry *Failure
	// Began means that the host got as far as a conversation, and Ended that it reported the turn's end.
	Began, Ended bool
	// Answered means that the host has nothing left to do but wait for its Background commands, if it has any.
	Answered   bool
	Background []loop.Background
	// ShellCalls counts those that really ran, and LastShell is the latest.
	ShellCalls int
	LastShell  string
	shellWorks bool
	// open has the calls with no result yet, since a result names only an id.
	open []ToolCall
	// Unguarded says how it shows that --deny is not enforced, which stops the pass.
	Unguarded string
	// Words, if set, is given the agent's text as it comes.
	Words *Stream
}

// Diagnostic serves the readers that embed a Report and have no use for standard error.
func (*Report) Diagnostic(string) {}

// MostListed bounds the lists that an agent can make grow.
const MostListed = 20

// Say records a message, which is the last one until something follows it.
func (r *Report) Say(text string) {
	r.Message, r.Tool, r.Retry, r.Failure = text, "", nil, nil
}

// Speak passes on a piece of the agent's text, which need not end its line.
func (r *Report) Speak(piece string) {
	if r.Words != nil {
		_, _ = r.Words.Write([]byte(piece))
	}
}

// SayAloud is Say for a whole message that has not been passed on yet.
func (r *Report) SayAloud(text string) {
	r.Say(text)
	r.Speak(text + "\n")
}

// Call records the start of a tool call.
func (r *Report) Call(name, detail string) {
	r.Speak("\n")
	r.Say("")
	r.Tool = text.OneLine(name+" "+detail, 120)
	r.Usage.ToolCalls++
}

// RanShell records a shell call that nothing refused.
func (r *Report) RanShell(command string) { r.ShellCalls, r.LastShell = r.ShellCalls+1, command }

// Returned records the result of a call, which is its error if it failed. Only those that read matter.
func (r *Report) Returned(call ToolCall, failure string) {
	switch r.Tool = ""; {
	case call.Name != "rg" && !ContainsAny(call.Name, "read", "view", "grep", "glob", "list"):
	case failure == "":
		r.Reads++
	case len(r.Unread) < MostListed:
		r.Unread = append(r.Unread, Unread{call.Path, failure})
	}
}

// ToolCall is one that has started.
type ToolCall struct{ ID, Name, Detail, Path string }

// NewToolCall reads a call's input.
func NewToolCall(id, name string, input gjson.Result) ToolCall {
	path := cmp.Or(input.Get("file_path").Str, input.Get("filePath").Str, input.Get("path").Str,
		input.Get("dir_path").Str, input.Get("paths.0").Str, input.Get("paths").Str)
	return ToolCall{id, name, cmp.Or(ToolDetail(input), path), path}
}

// StartCall is Call for one whose result follows under the same id. A subagent's leaves the main agent's message.
func (r *Report) StartCall(call ToolCall, main bool) {
	const mostOpen = 256
	said := r.Message
	r.Call(call.Name, call.Detail)
	if !main {
		r.Message = said
	}
	r.open = append(r.open[max(len(r.open)-mostOpen, 0):], call)
}

// EndCall is Returned for a call that StartCall had, and returns that. It is the zero value for any other.
func (r *Report) EndCall(id, failure string) (call ToolCall) {
	if at := slices.IndexFunc(r.open, func(call ToolCall) bool { return call.ID == id }); at >= 0 {
		call = r.open[at]
		r.open = slices.Delete(r.open, at, at+1)
	}
	r.Returned(call, failure)
	return call
}

// ToolDetail picks the argument that says most about a call.
func ToolDetail(input gjson.Result) string {
	for _, key := range []string{"command", "file_path", "filePath", "pattern", "url", "query", "description"} {
		if value := input.Get(key).Str; value != "" {
			return value
		}
	}
	return ""
}

// Including adds an entry to a list, unless it is there or the list is full.
func Including(list []string, entry string) []string {
	if len(list) == MostListed || slices.Contains(list, entry) {
		return list
	}
	return append(list, entry)
}

// ReplyEdge is how much of each end of a reply is kept.
const ReplyEdge = 512 << 10

// Ends keeps the start and the end of a long output, Keep bytes of each.
type Ends struct {
	Keep       int
	head, tail []byte
	cut        bool
}

func (e *Ends) Write(output []byte) (int, error) {
	room := min(e.Keep-len(e.head), len(output))
	e.head, e.tail = append(e.head, output[:room]...), append(e.tail, output[room:]...)
	if len(e.tail) > 2*e.Keep {
		e.tail, e.cut = append(e.tail[:0], e.tail[len(e.tail)-e.Keep:]...), true
	}
	return len(output), nil
}

func (e *Ends) String() string {
	if e.cut {
		return string(e.head) + "\n…\n" + string(e.tail)
	}
	return string(e.head) + string(e.tail)
}
