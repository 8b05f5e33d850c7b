//go:build wine

package wine

import (
	"io/fs"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/tidwall/gjson"
)

// files maps the name of each file in the home folder to its content.
func (p project) files() map[string]string {
	all := map[string]string{}
	p.must(fs.WalkDir(os.DirFS(p.home), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[name] = p.read(p.home + `\` + name)
		}
		return err
	}))
	return all
}

func TestInstallGivesAWorkingHookAndUninstallLeavesNothing(t *testing.T) {
	p := newProject(t)
	p.write(p.home+`\.claude\settings.json`, "{}\r\n")
	p.write(p.home+`\.codex\config.toml`, "")
	p.write(p.home+`\.config\opencode\opencode.json`, "{}")
	p.write(p.home+`\.config\kilo\kilo.json`, "{}")
	p.write(p.home+`\.copilot\config.json`, "{}")
	p.write(p.home+`\.gemini\settings.json`, "{\r\n  // mine\r\n  \"theme\": \"dark\"\r\n}\r\n")
	before := p.files()

	p.ralph("install", "--raise-block-cap")
	installed := p.home + `\.local\bin\ralph-loop.exe`
	for _, name := range []string{`.codex\hooks.json`, `.gemini\settings.json`} {
		p.has(gjson.Get(p.read(p.home+`\`+name), "hooks.*.0.hooks.0.command").Str, "& '"+installed+"' hook")
	}
	p.has(p.ralph("doctor", "--host", "claude").output, "No problem")

	p.typeLoop("Work")
	entry := gjson.Get(p.read(p.home+`\.claude\skills\ralph-loop\hooks\hooks.json`), "hooks.Stop.0.hooks.0")
	hook := p.command(entry.Get("command").Str)
	for _, argument := range entry.Get("args").Array() {
		hook.Args = append(hook.Args, argument.Str)
	}
	p.continues(p.launch(p.event(hook, map[string]any{"hook_event_name": "Stop", "last_assistant_message": "Hi"}))(), "Pass 2")
	p.must(os.Remove(p.pinFile()))

	p.ralph("uninstall")
	if after := p.files(); !maps.Equal(before, after) {
		t.Fatalf("the files differ: %q, were %q", slices.Sorted(maps.Keys(after)), slices.Sorted(maps.Keys(before)))
	}
}

// Windows lets nobody overwrite or delete a program that is running.
func TestInstallAndUninstallWhileTheBinaryRuns(t *testing.T) {
	p := newProject(t)
	installed := p.home + `\.local\bin\ralph-loop.exe`
	p.write(p.home+`\older.exe`, p.read(binary)+"older")
	p.exits(0, p.launch(p.command(p.home+`\older.exe`, "install", "--host", "claude"))())
	wait := p.launch(p.command(installed, "run", "Work", "--agent-cmd", "tool tree"))
	ended := p.awaitTree()

	p.ralph("install", "--host", "claude")
	if p.read(installed) != p.read(binary) {
		t.Fatal("the binary was not replaced")
	}
	p.status("status=running")
	p.ralph("cancel")
	ended()
	wait()

	p.has(p.exits(0, p.launch(p.command(installed, "uninstall"))()).output, installed+" now; you can delete it")
	if left, _ := os.ReadDir(p.home + `\.local\bin`); len(left) != 1 {
		t.Fatalf("want only the running binary, got %v", left)
	}
}
