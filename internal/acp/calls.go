package acp

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/deny"
	"ralph-loop/internal/host"
	"ralph-loop/internal/text"
)

// call is what is known of a tool call. Each message about it may tell only a part.
type call struct {
	kind, title string
	// command is its shell line, and detail the argument that says most.
	command, detail string
	// counted means that it is in the Report, and asked that we decided whether it may run.
	counted, asked, finished bool
}

// learn adds what a message says to the call that it is about. Some models use an id again for a new call.
func (t *Turn) learn(told gjson.Result, mayBeNew bool) *call {
	id := told.Get("toolCallId").Str
	c := t.calls[id]
	if c == nil || mayBeNew && c.finished {
		c = &call{}
		t.calls[id], t.reply = c, reply{}
	}
	input := told.Get("rawInput")
	c.kind, c.title = cmp.Or(told.Get("kind").Str, c.kind), cmp.Or(told.Get("title").Str, c.title)
	c.command = cmp.Or(commandOf(input), c.command)
	c.detail = cmp.Or(c.command, host.ToolDetail(input), c.detail)
	return c
}

func commandOf(input gjson.Result) string {
	command := input.Get("command")
	if !command.IsArray() {
		return cmp.Or(command.Str, input.Get("cmd").Str)
	}
	var words []string
	for _, word := range command.Array() {
		words = append(words, text.ShellWord(word.String()))
	}
	return strings.Join(words, " ")
}

// shellLine is what the call runs, if it runs anything. Some agents give that only as the title.
func (c *call) shellLine() string {
	if c.command == "" && c.kind == "execute" {
		return c.title
	}
	return c.command
}

func (c *call) String() string {
	return text.OneLine(c.kind+" "+cmp.Or(c.detail, c.title), 120)
}

func (t *Turn) progress(c *call, update gjson.Result) {
	status, input := cmp.Or(update.Get("status").Str, "pending"), update.Get("rawInput")
	names := input.Get("@keys").Raw
	if status == "pending" && input.IsObject() && (names == "[]" || names == `["cwd"]`) {
		// The model is still writing the arguments.
		return
	}
	t.admit(c)
	if status != "completed" && status != "failed" || c.finished {
		return
	}
	if _, denied := deny.Match(t.Deny, c.shellLine()); denied && !c.asked && status == "completed" {
		t.warn("--deny could not stop `" + text.OneLine(c.shellLine(), 120) + "`, which the agent ran without asking")
	}
	t.Tool, *c = "", call{counted: true, finished: true}
}

// admit counts a call once, and cancels the turn if that may not go on.
func (t *Turn) admit(c *call) {
	if !c.counted && !t.cancelled {
		c.counted = true
		t.Call(c.String(), "")
	}
	if !t.Admit() {
		t.Cancel()
	}
}

// decide answers a request for permission. It never chooses "always", which the agent may save in the user's
// settings, and after which it would no longer ask about a call that --deny matches.
func (t *Turn) decide(request gjson.Result) (outcome object) {
	choose := func(kind string) object {
		if id := request.Get(`options.#(kind=="` + kind + `").optionId`); id.Exists() {
			return object{"outcome": "selected", "optionId": id.String()}
		}
		return nil
	}
	cancelled := object{"outcome": "cancelled"}
	c := t.learn(request.Get("toolCall"), true)
	c.asked = true
	t.admit(c)
	switch _, denied := deny.Match(t.Deny, c.shellLine()); {
	case t.cancelled:
		return cancelled
	case denied:
		t.Refused = host.Including(t.Refused, c.shellLine())
	case !t.Allow:
		t.Report.Deny(c.String(), "")
	case choose("allow_once") == nil:
		t.warn("permission for " + c.String() + " was refused, since it could not be granted only once")
	default:
		return choose("allow_once")
	}
	t.Tool = ""
	if rejection := choose("reject_once"); rejection != nil {
		return rejection
	}
	return cancelled
}
