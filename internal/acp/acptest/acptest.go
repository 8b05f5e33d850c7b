// Package acptest is a scripted agent that speaks the Agent Client Protocol, for the scenarios.
package acptest

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/proc"
)

type object = map[string]any

var loginRequired = object{"code": -32000, "message": "Authentication required"}

type agent struct {
	input   *bufio.Scanner
	session string
	calls   int
}

// Main is the command `acp-agent [FLAGS] SCRIPT`. An empty line ends a turn of the script, and its last turn repeats.
// What the agent is sent goes to $HOME/acp.jsonl. The steps are:
//
//	say TEXT          a piece of the reply, with \n and $RALPH_ITEM replaced
//	run COMMAND       a tool call, without asking
//	ask COMMAND       a tool call, if permission is granted
//	print TEXT        a line that is no message
//	wait              ends the turn once it is cancelled
//	hang              ignores everything
//	error CODE TEXT   answers the prompt with an error
//	exit STATUS       dies
func Main() {
	flags := flag.NewFlagSet("acp-agent", flag.ExitOnError)
	version := flags.Int("version", 1, "the protocol's version")
	loggedOut := flags.Bool("logged-out", false, "refuse to make a session")
	key := flags.String("key", "", "open no session before authenticate, which needs this variable")
	stuck := flags.Bool("stuck", false, "never answer session/new")
	forgetful := flags.Bool("forgetful", false, "offer no session/load")
	_ = flags.Parse(os.Args[1:])
	a := &agent{input: bufio.NewScanner(os.Stdin)}
	a.input.Buffer(nil, 16<<20)
	for {
		request := a.read()
		answer := object{"result": object{}}
		method := request.Get("method").Str
		if *key != "" && (method == "session/new" || method == "session/load") {
			send(object{"id": json.RawMessage(request.Get("id").Raw), "error": loginRequired})
			continue
		}
		switch method {
		case "initialize":
			logins := []object{{"id": "browser", "name": "Log in with a browser"}}
			if *key != "" {
				logins = append(logins, object{"id": "key", "name": "API Key", "_meta": object{"api-key": object{}}})
			}
			answer["result"] = object{
				"protocolVersion": *version, "agentCapabilities": object{"loadSession": !*forgetful},
				"authMethods": logins,
			}
		case "authenticate":
			if os.Getenv(*key) == "" {
				answer = object{"error": object{"code": -32603, "message": *key + " is not set"}}
			} else {
				*key = ""
			}
		case "session/new":
			if *stuck {
				fmt.Fprintln(os.Stderr, "Enter the code in your browser")
				continue
			}
			a.session = "session-" + strconv.Itoa(next("sessions")+1)
			answer["result"] = object{"sessionId": a.session}
			if *loggedOut {
				answer = object{"error": loginRequired}
			}
		case "session/load":
			a.session = request.Get("params.sessionId").Str
			a.update(object{"sessionUpdate": "tool_call", "toolCallId": "old", "title": "replayed"})
			a.say("An old reply: <promise>DONE</promise>")
		case "session/prompt":
			answer = a.play(flags.Arg(0))
		default:
			continue
		}
		answer["id"] = json.RawMessage(request.Get("id").Raw)
		send(answer)
	}
}

func (a *agent) play(script string) (answer object) {
	content, err := os.ReadFile(script)
	must(err)
	turns := strings.Split(strings.TrimSpace(string(content)), "\n\n")
	for step := range strings.SplitSeq(turns[min(next(filepath.Base(script)), len(turns)-1)], "\n") {
		switch verb, rest, _ := strings.Cut(step, " "); verb {
		case "say":
			a.say(strings.NewReplacer(`\n`, "\n", "$RALPH_ITEM", os.Getenv("RALPH_ITEM")).Replace(rest))
		case "run", "ask":
			a.call(rest, verb == "ask")
		case "print":
			fmt.Println(rest)
		case "wait":
			for a.read().Get("method").Str != "session/cancel" {
				continue
			}
			return object{"result": object{"stopReason": "cancelled"}}
		case "hang":
			time.Sleep(time.Hour)
		case "error":
			code, message, _ := strings.Cut(rest, " ")
			return object{"error": object{"code": json.Number(code), "message": message}}
		case "exit":
			status, _ := strconv.Atoi(rest)
			fmt.Fprintln(os.Stderr, "out of memory")
			os.Exit(status)
		default:
			must(fmt.Errorf("unknown step %q", step))
		}
	}
	return object{"result": object{"stopReason": "end_turn"}}
}

func (a *agent) call(command string, ask bool) {
	a.calls++
	id := "call-" + strconv.Itoa(a.calls)
	a.update(object{"sessionUpdate": "tool_call", "toolCallId": id, "title": "Shell", "kind": "execute",
		"rawInput": object{"command": command}})
	status := "failed"
	if !ask || a.granted(id) {
		if proc.Shell(command).Run() == nil {
			status = "completed"
		}
	}
	a.update(object{"sessionUpdate": "tool_call_update", "toolCallId": id, "status": status})
}

func (a *agent) granted(call string) bool {
	var options []object
	for _, kind := range []string{"allow_always", "allow_once", "reject_always", "reject_once"} {
		options = append(options, object{"optionId": kind, "name": kind, "kind": kind})
	}
	send(object{"id": call, "method": "session/request_permission",
		"params": object{"sessionId": a.session, "toolCall": object{"toolCallId": call}, "options": options}})
	for {
		if answer := a.read(); answer.Get("id").Str == call {
			return strings.HasPrefix(answer.Get("result.outcome.optionId").Str, "allow")
		}
	}
}

func (a *agent) say(text string) {
	a.update(object{"sessionUpdate": "agent_message_chunk", "content": object{"type": "text", "text": text}})
}

func (a *agent) update(update object) {
	send(object{"method": "session/update", "params": object{"sessionId": a.session, "update": update}})
}

// read returns the next message, and exits at the end of the input.
func (a *agent) read() gjson.Result {
	if !a.input.Scan() {
		os.Exit(0)
	}
	appendTo("acp.jsonl", a.input.Text()+"\n")
	return gjson.Parse(a.input.Text())
}

func send(message object) {
	message["jsonrpc"] = "2.0"
	must(json.NewEncoder(os.Stdout).Encode(message))
}

// next counts from 0, across the agent's processes.
func next(counter string) int { return appendTo("acp-"+counter, ".") - 1 }

func appendTo(name, text string) (size int) {
	file, err := os.OpenFile(filepath.Join(os.Getenv("HOME"), name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	must(err)
	_, err = file.WriteString(text)
	must(err)
	info, err := file.Stat()
	must(err)
	must(file.Close())
	return int(info.Size())
}

func must(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "acp-agent:", err)
		os.Exit(2)
	}
}
