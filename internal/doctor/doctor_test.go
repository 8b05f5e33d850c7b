package doctor

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts/hosttest"
	"ralph-loop/plugin"
)

// TestMain lets the test binary, which Install copies, stand in for the hook.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "hook" {
		data, _ := os.ReadFile(".loophaus/state.json")
		fmt.Printf(`{"decision":"block","reason":%q}`, gjson.GetBytes(data, "prompt").Str)
		return
	}
	os.Exit(m.Run())
}

func TestFindings(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the cases use Linux's paths and shell")
	}
	const gone = "(deleted)"
	type files = map[string]string
	for _, c := range []struct {
		host    string
		files   files
		healthy bool
		want    string
	}{
		{"claude", nil, true, "continued a test loop"},
		{"claude", nil, true, "block cap pauses a loop after 8"},
		{"claude", files{".local/bin/ralph-loop": gone}, false, "ralph-loop is missing"},
		{"claude", files{".local/bin/ralph-loop": "#!/bin/sh\n"}, false, "stale or damaged"},
		{"claude", files{".local/bin/ralph-loop": "#!/bin/sh\n"}, false, "it answered nothing"},
		{"claude", files{".local/bin/ralph-loop": "#!/bin/sh\necho broken >&2; exit 3"}, false, "status 1 broken"},
		{"claude", files{".claude/skills/ralph-loop": gone}, false, "not installed"},
		{"claude", files{".claude/skills/ralph-loop/commands/cancel-ralph.md": gone}, false, "cancel-ralph.md is missing"},
		{"claude", files{".claude/settings.json": "{\n,"}, false, "line 2"},
		{"claude", files{".claude/settings.json": `{"disableAllHooks":true}`}, false, "disableAllHooks"},
		{"claude", files{".claude/settings.json": `{"disableAllHooks":true}`, "p/.claude/settings.local.json": `{"disableAllHooks":false}`}, true, "No problem"},
		{"claude", files{"etc/claude-code/managed-settings.d/1.json": `{"allowManagedHooksOnly":true}`}, false, "allowManagedHooksOnly"},
		{"claude", files{"etc/claude-code/managed-settings.json": `{"strictKnownMarketplaces":[]}`}, false, "skills-dir"},
		{"claude", files{"p/.claude/settings.json": `{"enabledPlugins":{"local-ralph-loop@skills-dir":false}}`}, false, "claude plugin enable"},
		{"claude", files{".claude/settings.json": `{"enabledPlugins":{"ralph-loop@claude-plugins-official":true}}`}, false, "rival loop plugin"},
		{"claude", files{".claude/settings.json": `{"enabledPlugins":{"ralph-wiggum@x":false}}`}, true, "No problem"},
		{"claude", files{".claude/settings.json": `{"hooks":{"Stop":[{"hooks":[{"command":"node","args":["loophaus/stop.mjs"]}]}]}}`}, false, "rival loop hook"},
		{"claude", files{".claude/settings.json": `{"hooks":{"Stop":[{"hooks":[{"command":"/home/ralph/ding"}]}]}}`}, true, "No problem"},
		{"claude", files{"p/.loophaus/state.json": "{\n\"active\": tru"}, false, "bad state"},
		{"opencode", nil, true, "continued a test loop"},
		{"opencode", files{"p/opencode.jsonc": `{"plugin":["opencode-ralph-loop"], /**/}`}, false, "rival"},
		{"opencode", files{"p/.opencode/plugin/ralph-wiggum.ts": "x"}, false, "rival"},
		{"codex", nil, false, "that are untrusted: Stop"},
		{"codex", files{".codex/config.toml": "[hooks.state.\"~/.codex/hooks.json:stop:0:0\"]\ntrusted_hash = 'old'"}, false, "since they changed: Stop"},
		{"codex", files{".codex/config.toml": "[hooks.state]\n'~/.codex/hooks.json:stop:0:0' = {enabled = false}"}, false, "are disabled: Stop"},
		{"codex", files{".codex/config.toml": "features.hooks = false"}, false, "features.hooks"},
		{"codex", files{".codex/hooks.json": "// mine\n{}"}, false, "not plain JSON"},
		{"gemini", nil, true, "loop detection"},
		{"gemini", nil, true, "not trusted yet"},
		{"gemini", files{".gemini/settings.json": "{}"}, false, "missing or stale"},
		{"gemini", files{".gemini/trustedFolders.json": `{"~":"TRUST_FOLDER","~/p":"DO_NOT_TRUST"}`}, false, "untrusted"},
		{"gemini", files{"p/.gemini/settings.json": `{"hooksConfig":{"disabled":["ralph-loop"]}}`}, false, "/hooks enable"},
		{"gemini", files{"etc/gemini-cli/settings.json": `{"hooksConfig":{"enabled":false}}`}, false, "hooksConfig.enabled"},
		{"gemini", files{"p/.gemini/settings.json": `{"hooks":{"AfterAgent":[{"hooks":[{"command":"touch ~/ran; /x/ralph-loop hook --host gemini --via project"}]}]}}`}, false, "--project"},
	} {
		t.Run(c.host+" "+c.want, func(t *testing.T) {
			home := installedIn(t, c.host)
			for name, text := range c.files {
				path := filepath.Join(home, name)
				must(t, os.RemoveAll(path))
				if text != gone {
					must(t, os.MkdirAll(filepath.Dir(path), 0o700))
					must(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "~", home)), 0o700))
				}
			}
			var out strings.Builder
			checkup := host.Checkup{Findings: &host.Findings{Out: &out}, Root: filepath.Join(home, "p"), System: home}
			if healthy := run(checkup, plugin.Options{Host: c.host}, checkup.Root); healthy != c.healthy || !strings.Contains(out.String(), c.want) {
				t.Errorf("healthy is %v:\n%s", healthy, &out)
			}
			if _, err := os.Stat(filepath.Join(home, "ran")); err == nil {
				t.Error("the doctor ran a command from a project's file")
			}
		})
	}
}

func installedIn(t *testing.T, host string) (home string) {
	home = t.TempDir()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if prefix, _, _ := strings.Cut(name, "_"); slices.Contains([]string{"CLAUDE", "CODEX", "GEMINI", "OPENCODE", "XDG"}, prefix) {
			t.Setenv(name, "")
		}
	}
	t.Setenv("PATH", hosttest.StandIns(t, host)+":"+os.Getenv("PATH"))
	t.Setenv("HOME", home)
	must(t, os.MkdirAll(filepath.Join(home, "p", ".git"), 0o700))
	must(t, plugin.Install(plugin.Options{Host: host}, io.Discard))
	return home
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
