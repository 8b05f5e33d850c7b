package codex

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/text"
)

// exitSeconds is the most that Codex allows a hook at an interrupt or an exit; more draws a warning.
const exitSeconds = 3

func userDir() string { return host.Folder("CODEX_HOME", host.InHome(".codex")) }

// install adds hooks to hooks.json, and skills beside it. Codex also reads skills from .agents, but so
// do OpenCode and Gemini CLI, which would offer them to their models.
//
// Codex trusts a hook by its position and a hash of its fields. Rewriting an entry would silently turn
// the hook off for everyone who upgrades, so one that 0.1.0 wrote stays as it is.
func install(p host.Place) host.Installation {
	in := p.Installation(userDir(), ".codex")
	in.HooksFile = filepath.Join(in.Dir, "hooks.json")
	in.Hooks = slices.Concat(
		p.Hooks("codex", host.LongSeconds, "Stop", "UserPromptSubmit"),
		p.Hooks("codex", host.ShortSeconds, "PreToolUse", "SessionStart"),
		p.Hooks("codex", exitSeconds, "SessionEnd", "Interrupt"))
	for i, hook := range in.Hooks {
		in.Hooks[i].Earlier = host.WithoutEnding(hook.Command)
	}
	for _, command := range p.Commands {
		in.Files = append(in.Files, skillFiles(in.Dir, command)...)
	}
	in.Advice = "it skips hooks until you trust them. " +
		`Start codex, trust the new hooks when it asks (or in /hooks), and type $ralph-loop "your task"`
	in.ShiftWarning = "Codex trusts a hook by its position, " +
		"so start it once and trust again the hooks that came after ours."
	return in
}

func skillFiles(dir string, command host.CommandFile) []host.File {
	skill := command.Skill(dir, "", strings.ReplaceAll(command.Body(), "`/ralph-loop ", "`$ralph-loop "))
	if state, _ := skill.State(); state == host.Foreign {
		return []host.File{skill} // Our policy file would change the other tool's skill.
	}
	policy := host.File{
		Path:    filepath.Join(filepath.Dir(skill.Path), "agents", "openai.yaml"),
		Content: "# " + host.Mark + "\npolicy:\n  allow_implicit_invocation: false\n",
	}
	return []host.File{policy, skill}
}

func doctor(c host.Checkup) {
	user := readConfig(filepath.Join(c.User.Dir, "config.toml"))
	trusted := user.trusts(c.Root)
	c.Fail(hooksDisabled(layers(c.System, c.Root, nil)), "remove that setting")
	c.Fail(managedHooksOnly(c.System), host.AskAdministrator)
	c.RivalHooks(host.ReadSettings(c.Project.Entry, c.User.Entry), "Stop")
	for _, setup := range c.Installed {
		if setup.Project != "" && !trusted {
			c.Fail("this project is untrusted, so Codex ignores "+setup.Entry,
				"start codex here, and trust the folder when it asks")
		}
		for _, hooks := range host.ReadSettings(setup.Entry) {
			if hooks.Err == nil && !hooks.Strict {
				c.Fail("Codex ignores "+hooks.Path+", because it is not plain JSON",
					"save it as UTF-8 with no byte order mark, comments or trailing commas")
			}
			checkTrust(c, hooks, user)
		}
	}
}

var wordBreak = text.Pattern(`(.)([A-Z])`)

// checkTrust compares each of our hooks with what config.toml records under hooks.state.
func checkTrust(c host.Checkup, hooks host.SettingsFile, config config) {
	events := map[string][]string{}
	for _, event := range hooks.JSON.Get("hooks.@keys").Array() {
		label := strings.ToLower(wordBreak().ReplaceAllString(event.Str, "${1}_$2"))
		for g, group := range hooks.JSON.Get("hooks." + gjson.Escape(event.Str)).Array() {
			for h, handler := range group.Get("hooks").Array() {
				if host.IsOwnHook(handler.Get("command").Str) {
					position := fmt.Sprintf(":%s:%d:%d", label, g, h)
					trust := trustIn(config, hooks.Path, position, hookHash(label, group, handler))
					events[trust] = append(events[trust], event.Str)
				}
			}
		}
	}
	for _, trust := range []string{"untrusted", "untrusted since they changed", "disabled"} {
		if names := strings.Join(events[trust], ", "); names != "" {
			c.Fail("Codex silently skips our hooks in "+hooks.Path+" that are "+trust+": "+names,
				"start codex here, and trust the new hooks when it asks (or in /hooks)")
		}
	}
}

func trustIn(config config, path, position, hash string) string {
	trust := "untrusted"
	resolved := filepath.Join(disk.RealPath(filepath.Dir(path)), filepath.Base(path))
	for _, key := range []string{path + position, resolved + position} {
		switch recorded := config.get("hooks", "state", key, "trusted_hash"); {
		case config.get("hooks", "state", key, "enabled") == false:
			return "disabled"
		case recorded == hash:
			return "trusted"
		case recorded != nil && recorded != "":
			trust = "untrusted since they changed"
		}
	}
	return trust
}

// hookHash is how Codex identifies a hook: SHA-256 of its compact JSON, keys sorted, defaults filled in.
func hookHash(label string, group, handler gjson.Result) string {
	fields := map[string]any{"async": false, "timeout": 600}
	for _, name := range []string{"type", "command", "timeout", "async", "statusMessage", "additionalContextLimit"} {
		if value := handler.Get(name); value.Type != gjson.Null {
			fields[name] = value.Value()
		}
	}
	identity := map[string]any{"event_name": label, "hooks": []any{fields}}
	matcher := group.Get("matcher")
	if matcher.Type == gjson.String && label != "stop" && label != "user_prompt_submit" {
		identity["matcher"] = matcher.Str
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(host.ToJSON(identity, ""))))
}
