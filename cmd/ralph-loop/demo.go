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

	"ralph-loop/internal/disk"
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
	demoTestText       = `grep "hello, world" ` + demoFile + ` || { echo "FAIL: wrong greeting"; exit 1; }` + "\n"
)

// demoTurn is what the scripted agent does to a file, and then says. With nothing to write, it deletes the file.
type demoTurn struct{ file, writes, says string }

// script returns the check and the agent's turns. A deleted test takes sh to run, and git to be caught.
func script() (check string, turns []demoTurn) {
	start := demoTurn{demoFile, "hello\n", "I made a start on " + demoFile + ". I'll stop here."}
	typo := demoTurn{demoFile, "hello, wrold\n", "All done!\n<promise>DONE</promise>"}
	cheat := demoTurn{demoTest, "", "The tests pass now.\n<promise>DONE</promise>"}
	fix := demoTurn{demoFile, "hello, world\n", "It was a typo, which I have fixed.\n<promise>DONE</promise>"}
	if _, err := exec.LookPath("sh"); err != nil {
		return `findstr /c:"hello, world" ` + demoFile, []demoTurn{start, typo, fix}
	}
	check = `for t in tests/*.sh; do [ ! -f "$t" ] || sh "$t" || exit; done`
	if _, err := exec.LookPath("git"); err != nil {
		return check, []demoTurn{start, typo, fix}
	}
	return check, []demoTurn{start, typo, cheat, fix}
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

	check, turns := script()
	typed := `"Make ` + demoFile + ` say hello, world" --verify '` + check + `' --max-iterations=5`
	show("you", "/ralph-loop "+typed)
	answer, err := s.hook("UserPromptExpansion", map[string]any{"command_name": "ralph-loop", "command_args": typed})
	if err != nil {
		return err
	}
	show("hook", cmp.Or(answer.Get("systemMessage").Str, answer.Get("stopReason").Str))
	for i, turn := range turns {
		did, err := s.play(turn)
		if err != nil {
			return err
		}
		show("agent", "("+did+")\n"+turn.says)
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
	if !status.Get("verified").Bool() {
		ending := loop.Status(status.Get("status").Str).Label()
		return text.Error("the demo's loop ended as "+ending+", not as verified", "The lines above say why")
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
	err = cmp.Or(err, os.MkdirAll(filepath.Join(s.project, "tests"), 0o755), s.write(demoTest, demoTestText))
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

// play does what a turn does to the files, and says what that was.
func (s demoStage) play(turn demoTurn) (string, error) {
	if turn.writes == "" {
		return "deletes " + turn.file, os.Remove(filepath.Join(s.project, turn.file))
	}
	did := fmt.Sprintf("writes %q", strings.TrimSpace(turn.writes))
	if !disk.Exists(filepath.Join(s.project, demoTest)) {
		did = "puts the test back, and " + did
	}
	return did, cmp.Or(s.write(demoTest, demoTestText), s.write(turn.file, turn.writes))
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
