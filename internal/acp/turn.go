// Package acp is the client's side of the Agent Client Protocol, version 1, for one turn. It is given the agent's
// lines and says what to send back; starting and ending the process is for package agent.
package acp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/text"
)

const version = 1

// The requests of a turn. One is open at a time, and a kept session is resumed or loaded in place of a new one.
const (
	initialize    = "initialize"
	authenticate  = "authenticate"
	newSession    = "session/new"
	resumeSession = "session/resume"
	loadSession   = "session/load"
	prompt        = "session/prompt"
)

// JSON-RPC's error codes, and the protocol's own.
const (
	methodNotFound = -32601
	authRequired   = -32000
)

type object = map[string]any

// Turn is one prompt to an agent that has just been started. Its methods must not be called at the same time.
type Turn struct {
	// Report is filled in as the turn goes on. Its Conversation, if it has one, is continued.
	*host.Report
	Request host.Request
	// Release is our version, which the agent is told.
	Release string
	// Allow grants the agent's requests for permission, but for the commands that match Deny.
	Allow bool
	Deny  []string
	// Send takes a line for the agent, and must not block.
	Send func(line []byte)
	// Admit is told that the Report has a call, and says whether the turn may go on: that may have spent a budget.
	Admit func() bool

	// open is the request that awaits its answer, and id that request's number.
	open      string
	id        int64
	cancelled bool
	// continued means that the session has had turns before.
	continued bool
	// name, abilities and logins are from the agent's greeting, and junk is the first line that was no message.
	name, junk string
	abilities  gjson.Result
	logins     logins
	// codexStatus is where Codex alone tells a failed turn from a finished one.
	codexStatus string
	calls       map[string]*call
	reply       reply
}

// Start sends the first request. We offer no files and no terminal, so the agent uses its own.
func (t *Turn) Start() {
	t.calls, t.continued = map[string]*call{}, t.Conversation.ID != ""
	t.request(initialize, object{
		"protocolVersion": version, "clientCapabilities": object{},
		"clientInfo": object{"name": "ralph-loop", "version": t.Release},
	})
}

// Greeted reports whether the agent has shown that it speaks the protocol.
func (t *Turn) Greeted() bool { return t.open != initialize }

// Over reports whether nothing more is awaited from the agent.
func (t *Turn) Over() bool { return t.open == "" }

// Cancel asks the agent to end the turn, if that has begun. The turn is Over once it has.
func (t *Turn) Cancel() {
	switch {
	case t.open != prompt:
		t.open = ""
	case !t.cancelled:
		t.send(object{"method": "session/cancel", "params": object{"sessionId": t.Conversation.ID}})
	}
	t.cancelled = true
}

// Stranger is the failure of a command that was never Greeted, given what became of it.
func (t *Turn) Stranger(ending string) *host.Failure {
	cause := "it did not answer in the Agent Client Protocol, so see that the command has its flag for that, " +
		"such as --acp; "
	if t.junk != "" {
		cause += `it printed "` + t.junk + `"; `
	}
	return host.NewFailure(host.NoStart, cause+ending)
}

// Line takes a line of the agent's standard output. Banners and logs among the messages are passed over.
func (t *Turn) Line(line []byte) {
	// A terminal's title or colour may come first.
	content := line[max(bytes.IndexByte(line, '{'), 0):]
	var message gjson.Result
	if json.Valid(content) {
		message = gjson.ParseBytes(content)
	}
	id, method := message.Get("id"), message.Get("method").Str
	switch {
	case t.Over():
	case !message.Get("jsonrpc").Exists():
		t.junk = cmp.Or(t.junk, text.OneLine(string(line), 80))
	case method == "session/request_permission" && id.Exists():
		t.send(object{"id": json.RawMessage(id.Raw), "result": object{"outcome": t.decide(message.Get("params"))}})
	case method != "" && id.Exists():
		problem := object{"code": methodNotFound, "message": "Method not found"}
		t.send(object{"id": json.RawMessage(id.Raw), "error": problem})
	case method == "session/update" && t.open == prompt:
		// Before the prompt, updates replay a loaded session, old promises included.
		t.update(message.Get("params"))
	case method != "":
	case message.Get("error").Type != gjson.Null && (id.Int() == t.id || id.Type == gjson.Null):
		t.failed(message.Get("error"))
	case id.Int() == t.id:
		t.answered(message.Get("result"))
	}
}

func (t *Turn) update(params gjson.Result) {
	update := params.Get("update")
	switch kind := update.Get("sessionUpdate").Str; kind {
	case "agent_message_chunk":
		// A subagent has a session of its own, and does not speak for the agent.
		if params.Get("sessionId").Str == t.Conversation.ID {
			t.hear(update.Get("messageId").Str, update.Get("content.text").Str)
		}
	case "session_info_update":
		t.codexStatus = cmp.Or(update.Get("_meta.codex.threadStatus.type").Str, t.codexStatus)
	case "tool_call", "tool_call_update":
		t.progress(t.learn(update, kind == "tool_call"), update)
	}
}

func (t *Turn) answered(result gjson.Result) {
	switch t.open {
	case initialize:
		t.greeted(result)
	case authenticate:
		t.warn("the agent had no login, so it was told to use the API key in its environment, which it may save")
		t.openSession()
	case prompt:
		t.open = ""
		t.conclude(result)
	default:
		if t.open == newSession {
			t.Conversation.ID = result.Get("sessionId").Str
		}
		if t.Conversation.ID == "" {
			t.fail(host.NoStart, "its answer to session/new has no sessionId")
			return
		}
		t.Began = true
		content := []object{{"type": "text", "text": t.escapedPrompt()}}
		t.request(prompt, object{"sessionId": t.Conversation.ID, "prompt": content})
	}
}

// escapedPrompt keeps a check's output from naming a file to paste in, or in Codex a skill. The protocol has links
// for that, but the adapters hand the text to a host that reads mentions.
func (t *Turn) escapedPrompt() string {
	own := t.Request.UsersWords()
	escaped := host.EscapeFiles(t.Request.Prompt, own)
	if strings.Contains(t.name, "codex") {
		return host.EscapeSkills(escaped, own)
	}
	return escaped
}

func (t *Turn) greeted(greeting gjson.Result) {
	if spoken := greeting.Get("protocolVersion"); spoken.Int() != version {
		const cause = "it speaks version %.20s of the Agent Client Protocol, and we speak version %d; " +
			"use a release of it that does"
		t.fail(host.NoStart, fmt.Sprintf(cause, cmp.Or(spoken.Raw, "?"), version))
		return
	}
	t.name, t.abilities = greeting.Get("agentInfo.name").Str, greeting.Get("agentCapabilities")
	t.logins = loginsIn(greeting)
	t.openSession()
}

func (t *Turn) openSession() {
	kept := object{"cwd": t.Request.Dir, "mcpServers": []object{}, "sessionId": t.Conversation.ID}
	switch {
	case !t.continued:
		t.request(newSession, object{"cwd": t.Request.Dir, "mcpServers": []object{}})
	case t.abilities.Get("sessionCapabilities.resume").IsObject():
		t.request(resumeSession, kept)
	case t.abilities.Get("loadSession").Bool():
		t.request(loadSession, kept)
	default:
		t.fail(host.NoStart, "it can neither resume nor load a session")
	}
}

// conclude reads the end of the turn.
func (t *Turn) conclude(result gjson.Result) {
	stopReason, failure := result.Get("stopReason").Str, t.errorAsReply(result)
	switch {
	case t.cancelled:
		return
	case failure != nil:
		t.Failure = failure
		return
	case stopReason == "refusal":
		t.fail(host.Crash, "the model refused to go on")
		return
	case stopReason == "cancelled" && len(t.Denied)+len(t.Refused) == 0:
		// Some end their turn in this way when they are refused.
		t.fail(host.Crash, "it cancelled its own turn")
		return
	case stopReason != "end_turn" && stopReason != "cancelled":
		t.warn("the agent's turn ended early, with the reason " + text.OneLine(cmp.Or(stopReason, "left out"), 40))
	}
	t.Say(t.reply.text.String())
	t.Ended = true
}

// failed reads an error in answer to our request.
func (t *Turn) failed(problem gjson.Result) {
	if t.cancelled {
		t.open = ""
		return
	}
	code, detail := int(problem.Get("code").Int()), errorText(problem)
	if t.logIn(code, detail) {
		return
	}
	kind := kindOfError(code, detail)
	switch {
	case t.open == authenticate && (kind == host.Crash || kind == host.Login):
		kind, detail = host.Login, t.logins.advise("it could not log in with an API key: "+detail)
	case t.open == resumeSession || t.open == loadSession:
		// A new session is tried next, and meets the same error if the cause lies elsewhere.
		kind, detail = host.NoStart, t.open+" failed: "+detail
	case kind == host.Login:
		detail = t.logins.advise(detail)
	case kind == host.Crash && t.open != prompt:
		kind, detail = host.NoStart, t.open+" failed: "+detail
	}
	t.fail(kind, detail)
}

func (t *Turn) fail(kind host.FailureKind, detail string) {
	t.open, t.Failure = "", newFailure(kind, detail)
}

func (t *Turn) warn(warning string) { t.Warnings = host.Including(t.Warnings, warning) }

func (t *Turn) request(method string, params object) {
	t.id++
	t.open = method
	t.send(object{"id": t.id, "method": method, "params": params})
}

func (t *Turn) send(message object) {
	message["jsonrpc"] = "2.0"
	// It holds only text, numbers and ids that were valid JSON.
	line, _ := json.Marshal(message)
	t.Send(append(line, '\n'))
}
