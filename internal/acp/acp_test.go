package acp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
)

// prompted returns a turn that has sent its prompt to the named agent, and all that it sends.
func prompted(name string, turn Turn) (*Turn, *[]gjson.Result) {
	var sent []gjson.Result
	turn.Report, turn.Admit = &host.Report{}, func() bool { return true }
	turn.Send = func(line []byte) { sent = append(sent, gjson.ParseBytes(line)) }
	turn.Start()
	feed(&turn, `"id":1,"result":{"protocolVersion":1,"agentInfo":{"name":"`+name+`"}}`, `"id":2,"result":{"sessionId":"s"}`)
	return &turn, &sent
}

func feed(turn *Turn, messages ...string) {
	for _, fields := range messages {
		turn.Line([]byte(`{"jsonrpc":"2.0",` + fields + `}`))
	}
}

func update(fields string) string {
	return `"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":` + fields + `}}`
}

func says(text string) string {
	return update(`"agent_message_chunk","content":{"type":"text","text":` + strconv.Quote(text) + `}`)
}

func codex(status string) string {
	return update(`"session_info_update","_meta":{"codex":{"threadStatus":{"type":"` + status + `"}}}`)
}

const (
	ends       = `"id":3,"result":{"stopReason":"end_turn"}`
	endsPaid   = `"id":3,"result":{"stopReason":"end_turn","usage":{"outputTokens":50}}`
	promise    = "<promise>DONE</promise>"
	codexAgent = "@agentclientprotocol/codex-acp"
)

// The errors are worded as the agents word them, with the scripted model's message inside.
func TestHowATurnEnds(t *testing.T) {
	called := update(`"tool_call","toolCallId":"1","status":"completed"`)
	fails := func(problem string) []string { return []string{says(promise), `"id":3,"error":` + problem} }
	for _, c := range []struct {
		agent    string
		messages []string
		want     host.FailureKind
	}{
		{copilot, []string{says("Error: 429 scripted failure"), ends}, host.RateLimit},
		{copilot, []string{says("Error: 402 scripted failure"), ends}, host.Billing},
		{copilot, []string{says("Error: 400 bad prompt:\n" + promise), ends}, host.Crash},
		{copilot, []string{says("Error: Authentication failed with provider at URL (HTTP 401).\n  Check your key."), ends}, host.Login},
		{copilot, []string{says("Info: Retrying..."), says("Error: Could not connect to provider at URL."), ends}, host.Outage},
		{copilot, []string{says("Error: something new"), ends}, host.Crash},
		{copilot, []string{called, says(promise), says("Error: 500 scripted failure"), endsPaid}, host.Outage},
		{copilot, []string{called, says("Error: You've hit your rate limit."), endsPaid}, host.RateLimit},
		{codexAgent, []string{codex("systemError"), says(`{"error": {"message": "scripted failure"}}` + "\n\n"), ends}, host.Crash},
		{codexAgent, []string{says(promise), codex("systemError"), says("Something new"), endsPaid}, host.Crash},
		{codexAgent, []string{codex("systemError"), says("exceeded retry limit, last status: 429 Too Many Requests"), ends}, host.RateLimit},
		{"other", []string{says("unexpected status 402 Payment Required: scripted failure\n\n"), ends}, host.Billing},
		{"other", []string{says("stream disconnected before completion: reset"), ends}, host.Outage},
		{"other", []string{says("API Error: 529 Overloaded"), says("\n"), ends}, host.Outage},

		{"gemini-cli", fails(`{"code":401,"message":"scripted failure"}`), host.Login},
		{"qwen-code", fails(`{"code":-32603,"message":"Internal error","data":{"details":"503 scripted failure"}}`), host.Outage},
		{"other", fails(`{"code":-32603,"message":"Internal error: API Error: Request rejected (429) · no"}`), host.RateLimit},
		{"other", fails(`{"code":429,"message":"insufficient_quota"}`), host.Billing},
		{"opencode", fails(`{"code":-32603,"message":"Insufficient balance."}`), host.Billing},
		{"other", fails(`"Too many requests"`), host.RateLimit},
		{"other", fails(`{"code":-32000,"message":"Who are you?"}`), host.Login},
		{"other", fails(`{"code":-32603,"message":"Internal error: cannot read line 429"}`), host.Crash},
		{"other", []string{says(promise), `"id":3,"result":{"stopReason":"refusal"}`}, host.Crash},
		{"other", []string{says(promise), `"id":3,"result":{"stopReason":"cancelled"}`}, host.Crash},

		// These are the model's own words.
		{"other", []string{says(promise), ends + `,"error":null`}, ""},
		{copilot, []string{says("Error: 429 was unhandled.\n" + promise), endsPaid}, ""},
		{copilot, []string{called, says("Error: ENOENT was the cause.\n" + promise), endsPaid}, ""},
		{codexAgent, []string{codex("active"), called, says("unexpected status 429 is retried now"), codex("idle"), ends}, ""},
		{"other", []string{says("Error: rate limit handling was missing.\n" + promise), ends}, ""},
		{"other", []string{says("Error"), says(": 429"), says(" is retried now."), ends}, ""},
		{"other", []string{says("The server still says:\n"), says("Error: 401 Unauthorized"), ends}, ""},
		{"other", []string{says("Error: 500 came from the parser.\n"), says("That is fixed."), ends}, ""},
		{"other", []string{says("I got API Error: 429 Too Many Requests from the mock."), ends}, ""},
	} {
		turn, _ := prompted(c.agent, Turn{})
		feed(turn, c.messages...)
		var got host.FailureKind
		if turn.Failure != nil {
			got = turn.Failure.Kind
		}
		if got != c.want || !turn.Over() || (turn.Message == "") != (c.want != "") {
			t.Errorf("%s: got %q with the reply %q, want %q, for\n%s", c.agent, got, turn.Message, c.want, strings.Join(c.messages, "\n"))
		}
	}
}

func TestALostSessionIsNoLoginError(t *testing.T) {
	var method string
	turn := Turn{Report: &host.Report{}, Send: func(line []byte) { method = gjson.GetBytes(line, "method").Str }}
	turn.Conversation.ID = "old"
	turn.Start()
	feed(&turn, `"id":1,"result":{"protocolVersion":1,"agentCapabilities":{"loadSession":true,"sessionCapabilities":{"resume":{}}}}`,
		`"id":2,"error":{"code":-32000,"message":"No such session"}`)
	if method != resumeSession || turn.Failure.Kind != host.NoStart {
		t.Errorf("%s ended in %v", method, turn.Failure)
	}
}

func TestWhichLoginsAreTried(t *testing.T) {
	const (
		browser  = `{"id":"chat-gpt","name":"ChatGPT"}`
		key      = `{"id":"api-key","_meta":{"api-key":{"provider":"openai"}}}`
		variable = `{"id":"variable","type":"env_var","vars":[{"name":"KEY"}]}`
		required = `"error":{"code":-32000,"message":"Authentication required"}`
		lost     = `"error":{"code":-32000,"message":"No such session"}`
		limited  = `"error":{"code":-32000,"message":"Too many requests"}`
		noKey    = `"error":{"code":-32603,"message":"KEY is not set"}`
		ok       = `"result":{"sessionId":"s"}`
	)
	for _, c := range []struct {
		name, methods, session string
		answers                []string
		want                   string
	}{
		{"none unless asked", key, "", []string{ok}, "session/new session/prompt"},
		{"a key", browser + "," + key, "", []string{required, ok, ok}, "session/new api-key session/new session/prompt"},
		{"each in turn", key + "," + variable, "", []string{required, noKey, ok, ok}, "session/new api-key variable session/new session/prompt"},
		{"each once", key, "", []string{required, ok, required}, "session/new api-key session/new"},
		{"for a kept session", key, "old", []string{required, ok, ok}, "session/load api-key session/load session/prompt"},
		{"not for a lost session", key, "old", []string{lost}, "session/load"},
		{"not for a rate limit", key, "", []string{limited}, "session/new"},
		{"not in mid-turn", key, "", []string{ok, required}, "session/new session/prompt"},
		{"no browser", browser, "", []string{required}, "session/new"},
		{"no terminal", `{"id":"a","type":"terminal","_meta":{"api-key":{}}},{"id":"b","name":"Use OpenAI API key","_meta":{"type":"terminal"}}`, "", []string{required}, "session/new"},
		{"not Gemini's", `{"id":"gemini-api-key","_meta":{"api-key":{"provider":"google"}}}`, "", []string{required}, "session/new"},
	} {
		var sent []string
		turn := Turn{Report: &host.Report{}, Send: func(line []byte) {
			sent = append(sent, cmp.Or(gjson.GetBytes(line, "params.methodId").Str, gjson.GetBytes(line, "method").Str))
		}}
		turn.Conversation.ID = c.session
		turn.Start()
		feed(&turn, `"id":1,"result":{"protocolVersion":1,"agentCapabilities":{"loadSession":true},"authMethods":[`+c.methods+`]}`)
		for i, answer := range c.answers {
			feed(&turn, `"id":`+strconv.Itoa(i+2)+`,`+answer)
		}
		failed := c.answers[len(c.answers)-1] != ok
		if got := strings.Join(sent[1:], " "); got != c.want || (turn.Failure != nil) != failed {
			t.Errorf("%s: sent %q and ended in %v, want %q", c.name, got, turn.Failure, c.want)
		}
	}
}

func TestTheReplyIsTheLastMessage(t *testing.T) {
	withID := func(id, text string) string {
		return update(`"agent_message_chunk","messageId":"` + id + `","content":{"text":"` + text + `"}`)
	}
	for want, messages := range map[string][]string{
		"after":    {says(promise), update(`"tool_call","toolCallId":"1"`), says("af"), update(`"tool_call_update","toolCallId":"1"`), says("ter")},
		"second":   {withID("a", promise), withID("b", "sec"), withID("b", "ond")},
		"own":      {says("own"), strings.Replace(says(promise), `"s"`, `"subagent"`, 1)},
		"aloud":    {says("aloud"), update(`"agent_thought_chunk","content":{"text":"` + promise + `"}`)},
		"no notes": {says("Info: Retrying..."), says("no notes")},
	} {
		turn, _ := prompted(copilot, Turn{})
		if feed(turn, append(messages, endsPaid)...); turn.Message != want {
			t.Errorf("the reply is %q, want %q", turn.Message, want)
		}
	}
}

func TestEachCallCountsOnceWithItsArguments(t *testing.T) {
	turn, _ := prompted("other", Turn{})
	var shown []string
	turn.Admit = func() bool {
		if int(turn.Usage.ToolCalls) > len(shown) {
			shown = append(shown, turn.Tool)
		}
		return true
	}
	feed(turn,
		update(`"tool_call","toolCallId":"1","title":"bash","kind":"execute","status":"pending","rawInput":{"cwd":"/"}`),
		update(`"tool_call_update","toolCallId":"1","status":"in_progress","rawInput":{"command":"make"}`),
		update(`"tool_call_update","toolCallId":"1","status":"completed"`),
		update(`"tool_call_update","toolCallId":"1","status":"completed"`),
		update(`"tool_call","toolCallId":"1","title":"Read a.go","kind":"read"`),
		update(`"tool_call","toolCallId":"2","title":"List","rawInput":{}`),
		update(`"tool_call_update","toolCallId":"2","status":"failed"`))
	if want := []string{"execute make", "read Read a.go", "List"}; !slices.Equal(shown, want) {
		t.Errorf("the calls are %q, want %q", shown, want)
	}
}

func TestRequestsForPermission(t *testing.T) {
	const both = `{"optionId":"yes","kind":"allow_once"},{"optionId":"no","kind":"reject_once"}`
	for _, c := range []struct{ call, options, want string }{
		{`"rawInput":{"command":"git status"}`, both, "yes"},
		{`"kind":"edit","title":"git push"`, both, "yes"},
		{`"kind":"execute","title":"git push"`, both, "no"},
		{`"rawInput":{"command":["bash","-lc","make && git push"]}`, both, "no"},
		{`"rawInput":{"cmd":"git push"}`, `{"optionId":"never","kind":"reject_always"}`, "cancelled"},
		{`"title":"ls"`, `{"optionId":"always","kind":"allow_always"},{"optionId":"no","kind":"reject_once"}`, "no"},
	} {
		turn, sent := prompted("other", Turn{Allow: true, Deny: []string{"external"}})
		feed(turn, `"id":3,"method":"session/request_permission","params":{"toolCall":{"toolCallId":"1",`+c.call+`},"options":[`+c.options+`]}`)
		if answer := (*sent)[3]; !strings.Contains(answer.Get("result.outcome").Raw, `"`+c.want+`"`) || turn.Over() {
			t.Errorf("%s is answered with %s, want %s", c.call, answer.Raw, c.want)
		}
	}
}

func TestWhatWeDoNotOfferIsAnswered(t *testing.T) {
	turn, sent := prompted("other", Turn{})
	turn.Line([]byte("\x1b]0;title\a" + `{"jsonrpc":"2.0","id":"x","method":"fs/read_text_file"}`))
	if answer := (*sent)[3]; answer.Get("id").Str != "x" || answer.Get("error.code").Int() != methodNotFound {
		t.Errorf("the answer is %s", answer.Raw)
	}
}

func TestOnlyCodexHasSkillsEscaped(t *testing.T) {
	for agent, want := range map[string]string{codexAgent: `Use $lint: $\deploy \@a`, "other": `Use $lint: $deploy \@a`} {
		_, sent := prompted(agent, Turn{Request: host.Request{Prompt: "Use $lint: $deploy @a\n", Task: "Use $lint"}})
		if got, _, _ := strings.Cut((*sent)[2].Get("params.prompt.0.text").Str, "\n"); got != want {
			t.Errorf("%s is sent %q", agent, got)
		}
	}
}
