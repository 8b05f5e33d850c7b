//go:build realhost

package realhost

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
)

// Every reply reports the same usage, so that a test can tell which pass a budget ends on.
const (
	inputTokens   = 1000
	outputTokens  = 50
	tokensPerTurn = inputTokens + outputTokens
)

// object is a JSON object.
type object = map[string]any

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// wireFormat returns the function that streams a reply to a request for path, or nil.
func wireFormat(path string) func(model string, s step) string {
	switch {
	case strings.Contains(path, "/v1/messages"):
		return anthropicStream
	case strings.Contains(path, "/chat/completions"):
		return chatStream
	case strings.Contains(path, "/responses"):
		return responsesStream
	case strings.Contains(path, ":streamGenerateContent"):
		return geminiStream
	}
	return nil
}

// call returns the step's tool call. A shell command goes to the host's own shell tool.
func (s step) call(shellTool string, shellInput object) (string, object) {
	if s.Shell != "" {
		return shellTool, shellInput
	}
	return s.Tool, s.Input
}

func stream(events ...object) string {
	var out strings.Builder
	for _, event := range events {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(&out, "event: %s\n", name)
		}
		fmt.Fprintf(&out, "data: %s\n\n", encode(event))
	}
	return out.String()
}

func anthropicStream(model string, s step) string {
	events := []object{{"type": "message_start", "message": object{
		"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "content": []any{}, "model": model,
		"usage": object{"input_tokens": inputTokens, "cache_read_input_tokens": s.Cached, "output_tokens": 1},
	}}}
	add := func(block, delta object) {
		index := len(events) / 3
		events = append(events,
			object{"type": "content_block_start", "index": index, "content_block": block},
			object{"type": "content_block_delta", "index": index, "delta": delta},
			object{"type": "content_block_stop", "index": index})
	}
	if s.Thinking != "" {
		add(object{"type": "thinking", "thinking": "", "signature": "scripted"}, object{"type": "thinking_delta", "thinking": s.Thinking})
	}
	if s.Text != "" {
		add(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": s.Text})
	}
	finish := "end_turn"
	if tool, input := s.call("Bash", object{"command": s.Shell}); tool != "" {
		finish = "tool_use"
		add(object{"type": "tool_use", "id": "toolu_" + rand.Text(), "name": tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": encode(input)})
	}
	return stream(append(events,
		object{"type": "message_delta", "delta": object{"stop_reason": finish}, "usage": object{"output_tokens": outputTokens}},
		object{"type": "message_stop"})...)
}

func chatStream(model string, s step) string {
	delta, finish := object{"role": "assistant", "content": s.Text}, "stop"
	if s.Thinking != "" {
		delta["reasoning_content"] = s.Thinking
	}
	if tool, input := s.call("bash", object{"command": s.Shell, "description": "scripted"}); tool != "" {
		finish = "tool_calls"
		delta["tool_calls"] = []object{{
			"index": 0, "id": "call_" + rand.Text(), "type": "function",
			"function": object{"name": tool, "arguments": encode(input)},
		}}
	}
	id := rand.Text()
	chunk := func(choice object) object {
		return object{"id": id, "object": "chat.completion.chunk", "model": model, "choices": []object{choice}}
	}
	last := chunk(object{"index": 0, "delta": object{}, "finish_reason": finish})
	last["usage"] = object{"prompt_tokens": inputTokens, "completion_tokens": outputTokens, "total_tokens": tokensPerTurn}
	return stream(chunk(object{"index": 0, "delta": delta}), last) + "data: [DONE]\n\n"
}

func responsesStream(_ string, s step) string {
	id := rand.Text()
	events := []object{{"type": "response.created", "response": object{"id": id}}}
	add := func(item object) { events = append(events, object{"type": "response.output_item.done", "item": item}) }
	if s.Text != "" {
		add(object{"type": "message", "role": "assistant", "id": "msg_" + id, "content": []object{{"type": "output_text", "text": s.Text}}})
	}
	if tool, input := s.call("exec_command", object{"cmd": s.Shell, "login": false}); tool != "" {
		call := object{"type": "function_call", "name": tool, "call_id": "call_" + id, "arguments": encode(input)}
		if namespace, name, ok := strings.Cut(tool, "."); ok {
			call["namespace"], call["name"] = namespace, name
		}
		add(call)
	}
	usage := object{"input_tokens": inputTokens, "output_tokens": outputTokens, "total_tokens": tokensPerTurn}
	return stream(append(events, object{"type": "response.completed", "response": object{"id": id, "usage": usage}})...)
}

func geminiStream(_ string, s step) string {
	parts := []object{}
	if s.Thinking != "" {
		parts = append(parts, object{"text": s.Thinking, "thought": true})
	}
	if s.Text != "" {
		parts = append(parts, object{"text": s.Text})
	}
	if tool, input := s.call("run_shell_command", object{"command": s.Shell}); tool != "" {
		parts = append(parts, object{"functionCall": object{"name": tool, "args": input}})
	}
	answer := geminiAnswer(parts)
	answer["usageMetadata"] = object{"promptTokenCount": inputTokens, "candidatesTokenCount": outputTokens, "totalTokenCount": tokensPerTurn}
	return stream(answer)
}

func geminiAnswer(parts []object) object {
	return object{"candidates": []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}}}
}
