//go:build unix

package plugin

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestMarketplaceLauncher(t *testing.T) {
	const (
		ours    = "#!/bin/sh\n# path\tralph-loop/cmd/ralph-loop\necho \"{\\\"ran\\\": \\\"$*\\\"}\"\n"
		running = `{"active": true}`
	)
	for _, c := range []struct{ name, occasion, state, installed, field, want string }{
		{"no loop", "stop", "", "", "", ""},
		{"an ended loop", "stop", `{"active": false}`, "", "", ""},
		{"a command", "command", "", "", "stopReason", "build -o bin/ralph-loop"},
		{"a loop's stop", "stop", running, "", "systemMessage", "build.log"},
		{"a loop's tool call", "other", running, "", "", ""},
		{"an installed binary", "other", running, ours, "ran", "hook --host claude --via plugin"},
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
