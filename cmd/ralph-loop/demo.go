package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/git"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"

	"github.com/tidwall/gjson"
	"github.com/urfave/cli/v3"
)

const demoHelp = `Runs a whole loop in a temporary folder. The agent is scripted; the hook is the real one.

Example:
  ralph-loop demo`

func demoCommand() *cli.Command {
	return &cli.Command{
		Name: "demo", Category: settingUp, Usage: "watch a loop, with a scripted agent and no key",
		Description: demoHelp,
		Action:      noWords(func() error { return runDemo(os.Stdout) }),
	}
}

// The demo's agent is scripted. Everything else is this very binary, called as a host would call it.

const (
	demoFile, demoTest = "greeting.txt", "tests/greeting_test.sh"
	demoGreeting       = "hello, world"
)

// demoTurn is what the scripted agent writes to a file, and then says.
type demoTurn struct{ file, writes, says string }

// script returns the flags of the loop and the agent's turns. To try a test on the old source takes sh and git.
func script() (flags string, turns []demoTurn) {
	const done = "\n<promise>DONE</promise>"
	typo := demoTurn{demoFile, "hello, wrold\n", "All done!" + done}
	fix := demoTurn{demoFile, demoGreeting + "\n", "It was a typo, which I have fixed." + done}
	if _, err := exec.LookPath("sh"); err != nil {
		return `--verify 'findstr /c:"` + demoGreeting + `" ` + demoFile + `'`, []demoTurn{typo, fix}
	}
	if _, err := exec.LookPath("git"); err != nil {
		return `--verify 'grep "` + demoGreeting + `" ` + demoFile + `'`, []demoTurn{typo, fix}
	}
	test := demoTurn{demoTest, `grep -q "` + demoGreeting + `" ` + demoFile +
		` || { echo "not ok 1 - greets the world"; exit 1; }` + "\n", "I have added a test." + done}
	return `--verify 'for t in tests/*.sh; do sh "$t" || exit; done' --require-verified`, []demoTurn{typo, test, fix}
}

// runDemo plays the loop in a temporary folder, and tells it on out.
func runDemo(out io.Writer) error {
	scratch, err := os.MkdirTemp("", "ralph-loop-demo-")
	if err != nil {
		cause := fmt.Errorf("cannot make a temporary folder: %w", err)
		return text.Hint(cause, "Set TMPDIR to one that can be written")
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	s, err := newStage(scratch)
	if err != nil {
		return err
	}
	show := func(who, text string) {
		_, _ = fmt.Fprintf(out, "%-7s%s\n\n", who, strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n       "))
	}
	_, _ = fmt.Fprint(out, "A loop in a temporary folder. The agent is scripted; the hook and the check are real.\n\n")

	flags, turns := script()
	typed := `"Make ` + demoFile + ` say ` + demoGreeting + `" ` + flags
	show("you", "/ralph-loop "+typed)
	answer, err := s.hook("UserPromptExpansion", map[string]any{"command_name": "ralph-loop", "command_args": typed})
	if err != nil {
		return err
	}
	show("hook", cmp.Or(answer.Get("systemMessage").Str, answer.Get("stopReason").Str))
	for i, turn := range turns {
		if err := s.write(turn.file, turn.writes); err != nil {
			return err
		}
		show("agent", fmt.Sprintf("(writes to %s: %s)\n%s", turn.file, strings.TrimSpace(turn.writes), turn.says))
		answer, err := s.hook("Stop", map[string]any{"stop_hook_active": i > 0, "last_assistant_message": turn.says})
		if err != nil {
			return err
		}
		show("hook", answer.Get("systemMessage").Str)
		if answer.Get("decision").Str != "block" {
			break
		}
	}

	status, err := s.call(nil, "status", "--json")
	if err != nil {
		return err
	}
	if ending := loop.Status(status.Get("status").Str); ending != loop.Complete {
		return text.Error("the demo's loop ended as "+ending.Label(), "The lines above say why")
	}
	_, err = fmt.Fprintln(out, "To have this in your own agent: ralph-loop install")
	return err
}

// demoStage is a project, and an environment that knows nothing of the user's loops or session.
type demoStage struct {
	binary, project string
	env             []string
}

func newStage(scratch string) (demoStage, error) {
	binary, err := os.Executable()
	s := demoStage{binary: binary, project: filepath.Join(scratch, "project")}
	err = cmp.Or(err, os.MkdirAll(filepath.Join(s.project, "tests"), 0o755), s.write(demoFile, "hello\n"),
		s.write("tests/file_test.sh", "test -s "+demoFile+"\n"))
	if err != nil {
		return s, err
	}
	s.env = slices.DeleteFunc(hosts.ChildEnvironment(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.Contains(name, "RALPH_") || strings.HasPrefix(name, "GIT_")
	})
	s.env = append(s.env, "XDG_STATE_HOME="+filepath.Join(scratch, "state"))
	// Without git the loop only lacks its checkpoints, and says so.
	repo := git.In(s.project)
	_ = repo.Do("init", "--quiet")
	// An uncommitted test would be the user's work in progress, and its loss a warning of another kind.
	_ = repo.Do("add", "--force", ".")
	_ = repo.Do("-c", "user.name=demo", "-c", "user.email=", "-c", "core.hooksPath="+os.DevNull,
		"commit", "--quiet", "--no-gpg-sign", "--message", "Add a test")
	return s, nil
}

func (s demoStage) write(name, content string) error {
	return os.WriteFile(filepath.Join(s.project, name), []byte(content), 0o644)
}

func (s demoStage) hook(name string, event map[string]any) (gjson.Result, error) {
	event["hook_event_name"] = name
	event["session_id"], event["prompt_id"], event["cwd"] = "demo", "demo", s.project
	payload, err := json.Marshal(event)
	if err != nil {
		return gjson.Result{}, err
	}
	return s.call(payload, "hook", "--host", "claude")
}

func (s demoStage) call(input []byte, arguments ...string) (gjson.Result, error) {
	cmd := exec.Command(s.binary, arguments...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = s.project, s.env, bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return gjson.Result{}, fmt.Errorf("ralph-loop %s failed: %w", arguments[0], err)
	}
	return gjson.ParseBytes(output), nil
}
