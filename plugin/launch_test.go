//go:build unix

package plugin

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/hosts"
)

func TestMarketplaceLauncher(t *testing.T) {
	const (
		ours    = "#!/bin/sh\n# path\tralph-loop/cmd/ralph-loop\necho \"{\\\"ran\\\": \\\"$*\\\"}\"\n"
		broken  = "#!/bin/sh\n# path\tralph-loop/cmd/ralph-loop\nexit 2\n"
		running = `{"active": true}`
	)
	for _, c := range []struct{ name, occasion, state, installed, field, want string }{
		{"no loop", "stop", "", "", "", ""},
		{"an ended loop", "stop", `{"active": false}`, "", "", ""},
		{"a command", "command", "", "", "stopReason", "build -o bin/ralph-loop"},
		{"a loop's stop", "stop", running, "", "systemMessage", "build.log"},
		{"a loop's tool call", "other", running, "", "", ""},
		{"an installed binary", "other", running, ours, "ran", "hook --via plugin"},
		{"a broken binary in a loop", "stop", running, broken, "systemMessage", "is broken"},
		{"a broken binary at a command", "command", "", broken, "stopReason", "is broken"},
		{"a broken binary at a tool call", "other", running, broken, "", ""},
		{"a namesake", "command", "", "#!/bin/sh\necho wrong\n", "stopReason", "missing"},
		{"planning", "plan", "", ours, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			home := filepath.Join(t.TempDir(), `a "b" \c`)
			for name, text := range map[string]string{
				"root/plugin/claude/launch.sh": read(t, "claude/launch.sh"), "project/sub/file": "", "project/.git": "",
				"project/.loophaus/state.json": c.state, ".local/bin/ralph-loop": c.installed, ".local/bin/go": "#!/bin/sh\nexit 1\n",
			} {
				if text != "" || strings.HasSuffix(name, "file") || strings.HasSuffix(name, ".git") {
					put(t, filepath.Join(home, name), text)
					must(t, os.Chmod(filepath.Join(home, name), 0o700))
				}
			}
			cmd := exec.Command("sh", filepath.Join(home, "root/plugin/claude/launch.sh"), c.occasion)
			cmd.Dir, cmd.Env = filepath.Join(home, "project/sub"), []string{"HOME=" + home, "PATH=" + home + "/.local/bin:/usr/bin:/bin"}
			out, err := cmd.CombinedOutput()
			must(t, err)
			if c.want == "" && len(out) > 0 || c.want != "" && (!gjson.ValidBytes(out) || !strings.Contains(gjson.GetBytes(out, c.field).Str, c.want)) {
				t.Errorf("got %s", out)
			}
		})
	}
}

// Some hosts drop an entry's "args" and give the rest to a shell, with the event on its standard input.
func TestRegistrationsRunNoTextAndRefuseNothing(t *testing.T) {
	home := filepath.Join(t.TempDir(), "a b")
	binary := filepath.Join(home, "bin", "ralph-loop")
	lines := map[string]bool{}
	for _, line := range gjson.Get(read(t, "claude/hooks.json"), "hooks.@values.#.#.hooks.#.command|@flatten:{\"deep\":true}").Array() {
		lines[line.Str] = true
	}
	for _, h := range hosts.All() {
		for _, hook := range installation(h.Traits().Name, binary).Hooks {
			lines[hook.Command] = true
		}
	}
	if len(lines) < 9 {
		t.Fatalf("want four lines of the marketplace's and five of the hosts', got %v", lines)
	}
	put(t, filepath.Join(home, "plugin/claude/launch.sh"), read(t, "claude/launch.sh"))
	for name, program := range map[string]string{"missing": "", "crashing": "#!/bin/sh\necho fatal >&2; exit 2\n", "killed": "#!/bin/sh\nkill -9 $$\n", "damaged": "(\n"} {
		must(t, os.RemoveAll(binary))
		if program != "" {
			put(t, binary, program)
			must(t, os.Chmod(binary, 0o700))
		}
		for line := range lines {
			for _, root := range []string{home, filepath.Join(home, "gone")} {
				cmd := exec.Command("/bin/sh", "-c", line)
				cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=/usr/bin:/bin", "CLAUDE_PLUGIN_ROOT=" + root}
				cmd.Stdin = strings.NewReader("{\"prompt\":\"what does `touch canary` do?\"}\n")
				_ = cmd.Run()
				if status := cmd.ProcessState.ExitCode(); status != 0 && status != 1 {
					t.Errorf("with a %s binary, %s exited with %d", name, line, status)
				}
				if _, err := os.Stat(filepath.Join(home, "canary")); err == nil {
					t.Fatalf("%s ran the prompt", line)
				}
			}
		}
	}
}
