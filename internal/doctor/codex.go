package doctor

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/plugin"
)

const codexTrustFix = "start codex here, and trust the new hooks when it asks (or in /hooks)"

func (e *exam) codex(l levels) {
	userFile := filepath.Join(l.user.Dir, "config.toml")
	user := readConfig(userFile)
	trusted := user.get("projects", e.project, "trust_level") == "trusted" || user.get("projects", realPath(e.project), "trust_level") == "trusted"
	system := filepath.Join(e.system, "etc", "codex")
	configs := []string{userFile, filepath.Join(system, "config.toml")}
	if trusted {
		configs = append([]string{filepath.Join(l.project.Dir, "config.toml")}, configs...)
	}
	e.codexHooksOn(configs)
	if path := filepath.Join(system, "requirements.toml"); readConfig(path).get("allow_managed_hooks_only") == true {
		e.fail("our hooks are disabled by allow_managed_hooks_only in "+path, "ask your administrator, or use `ralph-loop run`")
	}
	e.rivalHooks(readLayers(l.project.Entry, l.user.Entry), "Stop")
	for _, setup := range l.installed {
		if setup.Project != "" && !trusted {
			e.fail("this project is untrusted, so Codex ignores "+setup.Entry, "start codex here, and trust the folder when it asks")
		}
		for _, hooks := range readLayers(setup.Entry) {
			if hooks.err == nil && !hooks.strict {
				e.fail("Codex ignores "+hooks.path+", because it is not plain JSON", "save it as UTF-8 with no byte order mark, comments or trailing commas")
			}
			e.codexTrust(hooks, user)
		}
	}
}

func (e *exam) codexHooksOn(configs []string) {
	for _, path := range configs {
		config := readConfig(path)
		for _, name := range []string{"hooks", "codex_hooks"} {
			if on := config.get("features", name); on != nil {
				if on == false {
					e.fail("hooks are disabled by features."+name+" in "+path, "remove that setting")
				}
				return
			}
		}
	}
}

// codexTrust compares each of our hooks with what config.toml records under hooks.state.
func (e *exam) codexTrust(hooks layer, config config) {
	events := map[string][]string{}
	for _, event := range hooks.json.Get("hooks.@keys").Array() {
		label := snakeCase(event.Str)
		for g, group := range hooks.json.Get("hooks." + gjson.Escape(event.Str)).Array() {
			for h, handler := range group.Get("hooks").Array() {
				if plugin.IsOwnHook(handler.Get("command").Str) {
					standing := codexStanding(config, hooks.path, fmt.Sprintf(":%s:%d:%d", label, g, h), codexHash(label, group, handler))
					events[standing] = append(events[standing], event.Str)
				}
			}
		}
	}
	for _, standing := range []string{"untrusted", "untrusted since they changed", "disabled"} {
		if names := events[standing]; len(names) > 0 {
			e.fail("Codex silently skips our hooks in "+hooks.path+" that are "+standing+": "+strings.Join(names, ", "), codexTrustFix)
		}
	}
}

func codexStanding(config config, path, position, hash string) string {
	standing := "untrusted"
	for _, key := range []string{path + position, filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path)) + position} {
		switch recorded := config.get("hooks", "state", key, "trusted_hash"); {
		case config.get("hooks", "state", key, "enabled") == false:
			return "disabled"
		case recorded == hash:
			return "trusted"
		case recorded != nil && recorded != "":
			standing = "untrusted since they changed"
		}
	}
	return standing
}

// codexHash is how Codex identifies a hook: SHA-256 of its compact JSON, keys sorted, defaults filled in.
func codexHash(label string, group, handler gjson.Result) string {
	fields := map[string]any{"async": false, "timeout": 600}
	for _, name := range []string{"type", "command", "timeout", "async", "statusMessage", "additionalContextLimit"} {
		if value := handler.Get(name); value.Type != gjson.Null {
			fields[name] = value.Value()
		}
	}
	identity := map[string]any{"event_name": label, "hooks": []any{fields}}
	if matcher := group.Get("matcher"); matcher.Type == gjson.String && label != "stop" && label != "user_prompt_submit" {
		identity["matcher"] = matcher.Str
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(identity) // It came from JSON.
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.TrimSuffix(text.String(), "\n"))))
}

func snakeCase(name string) string {
	var snake strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}

// config is the content of a TOML file.
type config map[string]any

// readConfig passes over what cannot be read; Codex itself refuses to start on such a file.
func readConfig(path string) (c config) {
	content, _ := disk.ReadText(path)
	_ = toml.Unmarshal([]byte(content), &c)
	return c
}

// get follows keys from the root, and returns nil if they lead nowhere.
func (c config) get(keys ...string) any {
	for _, key := range keys[:len(keys)-1] {
		c, _ = c[key].(map[string]any)
	}
	return c[keys[len(keys)-1]]
}
