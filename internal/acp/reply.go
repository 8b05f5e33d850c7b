package acp

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
)

const copilot = "Copilot"

// reply is the agent's latest message. A tool call ends one, and so does another id, where messages have them.
type reply struct {
	id     string
	text   host.Ends
	pieces int
	// last is the latest piece, and quoted means that the one before it leads up to a quotation.
	last   string
	quoted bool
}

func (t *Turn) hear(messageID, piece string) {
	if t.name == copilot && strings.HasPrefix(piece, "Info: ") {
		// Its own notices have no line end, and would run into the model's words.
		t.Speak("\n" + piece + "\n")
		return
	}
	if messageID != "" && messageID != t.reply.id {
		t.Speak("\n")
		t.reply = reply{id: messageID}
	}
	t.Speak(piece)
	t.reply.add(piece)
}

func (r *reply) add(piece string) {
	r.text.Keep = host.ReplyEdge
	_, _ = r.text.Write([]byte(piece))
	if piece = strings.TrimSpace(piece); piece != "" {
		r.quoted = strings.HasSuffix(r.last, ":") || strings.HasSuffix(r.last, "`")
		r.last = piece
		r.pieces++
	}
}

// errorAsReply returns the API error that ended the turn, for the agents that send one as their last words and call
// the turn a success. A model's text streams in small pieces, and such an error is one piece with a fixed opening.
func (t *Turn) errorAsReply(result gjson.Result) *host.Failure {
	last, modelWrote := t.reply.last, result.Get("usage.outputTokens").Int() > 0
	var isError bool
	switch {
	case t.codexStatus != "":
		isError = t.codexStatus == "systemError"
	case modelWrote && !t.continued && t.Usage.ToolCalls == 0 && t.reply.pieces == 1:
		// The model was paid for something, and there is nothing else.
	case t.name == copilot && !modelWrote:
		isError = strings.HasPrefix(last, "Error: ")
	default:
		isError = !t.reply.quoted && opensAsError(last)
	}
	if !isError {
		return nil
	}
	return newFailure(kindOfError(0, last), last)
}

// opensAsError knows the openings of API errors in Copilot CLI, Codex and Claude Code.
func opensAsError(piece string) bool {
	opensWith := func(openings ...string) bool {
		return slices.ContainsFunc(openings, func(opening string) bool { return strings.HasPrefix(piece, opening) })
	}
	if opensWith("unexpected status ", "exceeded retry limit, ", "stream disconnected before completion",
		"You've hit your usage limit", "API Error: ") {
		return true
	}
	piece, labelled := strings.CutPrefix(piece, "Error: ")
	if !labelled {
		return json.Valid([]byte(piece)) && gjson.Get(piece, "error.message").Exists()
	}
	status, _, _ := strings.Cut(piece, " ")
	return statusIn(status) != 0 || opensWith("Authentication failed", "Authorization error", "Could not connect to ",
		"Execution failed: ", "Failed to get response from ", "No model available", "Quota exceeded",
		"You've hit ", "You've reached ", "You've run out of ")
}
