package plugin

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/host/claude"
)

// newHome gives the test an empty machine, with a home folder whose name is awkward for a shell.
func newHome(t *testing.T, files map[string]string) string {
	t.Helper()
	home := filepath.Join(t.TempDir(), "Ана's $HOME 家")
	for _, name := range []string{"HOME", "USERPROFILE"} {
		t.Setenv(name, home)
	}
	for _, name := range []string{"PATH", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "OPENCODE_CONFIG_DIR", "COPILOT_HOME", "KILO_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "LOCALAPPDATA"} {
		t.Setenv(name, "")
	}
	must(t, os.MkdirAll(home, 0o755))
	for name, text := range files {
		put(t, filepath.Join(home, name), text)
	}
	return home
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

// tree describes every file, folder and link under root.
func tree(t *testing.T, root string) map[string]string {
	t.Helper()
	found := map[string]string{}
	must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		var data []byte
		if info.Size() < 1<<16 {
			data, _ = os.ReadFile(path) // A folder has none.
		}
		found[strings.TrimPrefix(path, root)] = fmt.Sprintf("%v %s", info.Mode(), data)
		return nil
	}))
	return found
}

func wantTree(t *testing.T, root string, want map[string]string) {
	t.Helper()
	got := tree(t, root)
	all := maps.Clone(got)
	maps.Copy(all, want)
	for path := range all {
		if got[path] != want[path] {
			t.Errorf("%s:\n got %q\nwant %q", path, got[path], want[path])
		}
	}
}

func everyHost() map[string]string {
	return map[string]string{
		".claude/settings.json":          "{\n\t\"env\": {\"A\": \"1\", \"" + claude.BlockCapVariable + "\": \"12\"}\n}",
		".codex/config.toml":             "model = \"x\"\n",
		".gemini/settings.json":          "// mine\r\n{\r\n  \"hooks\": {\"AfterAgent\": [{\"hooks\": [{\"command\": \"say\"}]}]} /* end */\r\n}\r\n",
		".config/opencode/opencode.json": "{}",
		".config/kilo/kilo.json":         "{}",
		".copilot/hooks/mine.json":       "{}",
		"project/README":                 "",
	}
}

func TestInstallRepeatsAndUninstallLeavesNoTrace(t *testing.T) {
	for _, level := range []string{"user", "project"} {
		t.Run(level, func(t *testing.T) {
			home := newHome(t, everyHost())
			options := Options{RaiseBlockCap: true}
			if level == "project" {
				options.Project = filepath.Join(home, "project")
			}
			before := tree(t, home)
			must(t, Install(options, io.Discard))
			setups, err := Survey(options)
			must(t, err)
			for _, s := range setups {
				if !s.Present || !s.SameBinary || len(s.Faults) > 0 {
					t.Errorf("after install: %+v", s)
				}
			}
			if got := read(t, setups[0].Dir, "settings.json"); !strings.Contains(got, claude.BlockCapVariable+`": "0"`) {
				t.Errorf("the cap is not lifted: %s", got)
			}
			installed := tree(t, home)
			var out strings.Builder
			must(t, Install(options, &out))
			if !strings.Contains(out.String(), "nothing changed") {
				t.Errorf("a second install said: %s", &out)
			}
			wantTree(t, home, installed)
			must(t, Uninstall(options, io.Discard))
			wantTree(t, home, before)
		})
	}
}

func TestSymlinkedSettingsStayLinked(t *testing.T) {
	home := newHome(t, map[string]string{"dotfiles/gemini.json": "{\"a\": 1}\n", ".gemini/keep": ""})
	link := filepath.Join(home, ".gemini", "settings.json")
	// Wine makes none, and reports no error.
	if err := os.Symlink("../dotfiles/gemini.json", link); !isLink(link) {
		t.Skip("no symlinks here:", err)
	}
	before := tree(t, home)
	must(t, Install(Options{}, io.Discard))
	if !strings.Contains(read(t, home, "dotfiles", "gemini.json"), "AfterAgent") {
		t.Error("the link's target has no hooks")
	}
	must(t, Uninstall(Options{}, io.Discard))
	wantTree(t, home, before)
}

func TestRefusalsChangeNothing(t *testing.T) {
	for _, c := range []struct {
		options          Options
		file, text, want string
	}{
		{Options{}, "unrelated", "", "found none"},
		{Options{Host: "cursor"}, "unrelated", "", "unknown host"},
		{Options{Host: "codex", RaiseBlockCap: true}, "unrelated", "", "only Claude Code"},
		{Options{}, ".gemini/settings.json", "{\n\"a\": 1,\n\"b\": ", "line 3"},
		{Options{}, ".gemini/settings.json", "[]", "an object"},
		{Options{}, ".gemini/settings.json", `{"Hooks": {}}`, `spelled "hooks"`},
		{Options{}, ".codex/hooks.json", "{\"hooks\": {\n\"Stop\": {}}}", "line 2"},
		{Options{}, ".gemini/commands/ralph-loop.toml", `prompt = "mine"`, "not ours"},
		{Options{RaiseBlockCap: true}, ".claude/settings.json", `{"env": 3}`, "an object"},
	} {
		t.Run(c.want, func(t *testing.T) {
			home := newHome(t, map[string]string{c.file: c.text})
			before := tree(t, home)
			if err := Install(c.options, io.Discard); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v", err)
			}
			wantTree(t, home, before)
		})
	}
}

func TestAnotherToolKeepsItsPlanCommand(t *testing.T) {
	home := newHome(t, map[string]string{".codex/skills/loop-plan/SKILL.md": "theirs"})
	before := tree(t, home)
	must(t, Install(Options{}, io.Discard))
	if got := tree(t, filepath.Join(home, ".codex/skills/loop-plan")); len(got) != 2 {
		t.Errorf("their skill became %v", got)
	}
	must(t, Uninstall(Options{}, io.Discard))
	wantTree(t, home, before)
}

func TestTheBinaryGoesWithItsLastCaller(t *testing.T) {
	home := newHome(t, everyHost())
	callers := []Options{{Host: "claude"}, {Host: "opencode"}, {Host: "codex", Project: filepath.Join(home, "project")}}
	for _, options := range callers {
		must(t, Install(options, io.Discard))
	}
	p, err := newPlace("")
	must(t, err)
	for i, options := range callers {
		must(t, Uninstall(options, io.Discard))
		if want := i < len(callers)-1; disk.Exists(p.Binary) != want {
			t.Errorf("after uninstalling %+v, the binary's presence is not %v", options, want)
		}
	}
}

func TestUninstallNeedsNoReceipt(t *testing.T) {
	home := newHome(t, everyHost())
	must(t, Install(Options{}, io.Discard))
	must(t, os.RemoveAll(filepath.Join(home, ".local", "state")))
	must(t, Uninstall(Options{}, io.Discard))
	for path, text := range tree(t, home) {
		if strings.Contains(path+text, "ralph") && !strings.Contains(path, "bin") {
			t.Errorf("%s is left", path)
		}
	}
}

func TestACapSetAfterOursStays(t *testing.T) {
	home := newHome(t, everyHost())
	must(t, Install(Options{Host: "claude", RaiseBlockCap: true}, io.Discard))
	theirs := `{"env": {"` + claude.BlockCapVariable + `": "50"}}`
	put(t, filepath.Join(home, ".claude", "settings.json"), theirs)
	must(t, Uninstall(Options{}, io.Discard))
	if got := read(t, home, ".claude", "settings.json"); got != theirs {
		t.Errorf("got %s", got)
	}
}

func TestUninstallWarnsWhenCodexHooksMove(t *testing.T) {
	home := newHome(t, nil)
	ours := `{"hooks":[{"command":"/b/ralph-loop hook --host codex --via user"}]}`
	for groups, want := range map[string]bool{ours + `,{"hooks":[]}`: true, `{"hooks":[]},` + ours: false} {
		put(t, filepath.Join(home, ".codex", "hooks.json"), `{"hooks":{"Stop":[`+groups+`]}}`)
		var out strings.Builder
		must(t, Uninstall(Options{}, &out))
		if strings.Contains(out.String(), "trust again") != want {
			t.Errorf("for %s it said: %s", groups, &out)
		}
	}
}

func TestHostsFollowTheirVariables(t *testing.T) {
	home := newHome(t, nil)
	for _, c := range []struct{ host, variable, entry string }{
		{"claude", "CLAUDE_CONFIG_DIR", "skills/ralph-loop/hooks/hooks.json"},
		{"codex", "CODEX_HOME", "hooks.json"},
		{"gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"},
		{"opencode", "XDG_CONFIG_HOME", "opencode/plugins/ralph-loop.js"},
		{"opencode", "OPENCODE_CONFIG_DIR", "plugins/ralph-loop.js"},
	} {
		t.Setenv(c.variable, filepath.Join(home, c.variable))
		must(t, Install(Options{Host: c.host}, io.Discard))
		if !strings.Contains(read(t, home, c.variable, c.entry), "家") {
			t.Errorf("with %s, %s does not name the binary", c.variable, c.entry)
		}
	}
}

func TestShellLineKeepsAnyPath(t *testing.T) {
	if windows {
		t.Skip("needs a POSIX shell")
	}
	for _, dir := range []string{"/plain", "/a b", "/it's", "/$HOME/$(id)/`id`", `/"\`, "/家/*", "/a hook --host b"} {
		line := installation("codex", dir+"/ralph-loop").Hooks[0].Command
		got, err := exec.Command("sh", "-c", "printf '%s|' "+line).Output()
		if want := dir + "/ralph-loop|hook|--host|codex|--via|user|"; err != nil || string(got) != want || !host.IsOwnHook(line) {
			t.Errorf("%s gave %q, %v; own: %v", line, got, err, host.IsOwnHook(line))
		}
	}
}

func TestAProjectsGitHubFolderIsNoSignOfCopilot(t *testing.T) {
	home := newHome(t, map[string]string{".codex/config.toml": "", "project/.github/CODEOWNERS": ""})
	project := filepath.Join(home, "project")
	before := tree(t, filepath.Join(project, ".github"))
	must(t, Install(Options{Project: project}, io.Discard))
	wantTree(t, filepath.Join(project, ".github"), before)
}
