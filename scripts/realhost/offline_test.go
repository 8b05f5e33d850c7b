//go:build realhost

package realhost

import (
	"os/exec"
	"path/filepath"
	"strings"
)

// scriptedKey is the API key that every host is given. It opens nothing.
const scriptedKey = "dummy-00000000000000000000"

// offlineEnvironment is the whole environment of a host: nothing is inherited.
func offlineEnvironment(home, temp, url string) []string {
	path := []string{filepath.Dir(binary()), filepath.Join(hostsFolder(), "node_modules", ".bin")}
	for _, tool := range []string{"node", "git", "tmux"} {
		if found, err := exec.LookPath(tool); err == nil {
			path = append(path, filepath.Dir(found))
		}
	}
	env := []string{
		"HOME=" + home, "TMPDIR=" + temp, "TMUX_TMPDIR=" + temp,
		"PATH=" + strings.Join(append(path, "/usr/bin", "/bin"), ":"),
		// A network namespace does not hide the machine's bus from systemd-inhibit.
		"DBUS_SYSTEM_BUS_ADDRESS=unix:path=" + filepath.Join(temp, "no-bus"),
		"LANG=C.UTF-8", "TERM=xterm-256color", "SHELL=/bin/bash",
		"CLAUDE_CONFIG_DIR=" + filepath.Join(home, ".claude"), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"ANTHROPIC_API_KEY=" + scriptedKey, "ANTHROPIC_BASE_URL=" + url,
		"SCRIPTED_KEY=" + scriptedKey,
		"GEMINI_API_KEY=" + scriptedKey, "GOOGLE_GEMINI_BASE_URL=" + url,
		"GEMINI_CLI_NO_RELAUNCH=true", "GEMINI_CLI_TRUST_WORKSPACE=true",
		"KILO_TELEMETRY_LEVEL=off",
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_MODEL=a",
		// It unpacks 235 MB at its first start, which the rigs share.
		"COPILOT_PKG_CACHE_HOME=" + filepath.Join(hostsFolder(), "copilot-unpacked"),
		"COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_PROVIDER_API_KEY=" + scriptedKey,
	}
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE"} {
		env = append(env, "OPENCODE_DISABLE_"+feature+"=1", "KILO_DISABLE_"+feature+"=1")
	}
	return env
}

// offlineSettings are the files under HOME that point each host at the scripted model.
func offlineSettings(project, url string) map[string]string {
	opencode := encode(object{
		"model": "scripted/a", "share": "disabled",
		"provider": object{"scripted": object{
			"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": url + "/v1", "apiKey": scriptedKey},
			"models": object{"a": object{
				"limit": object{"context": 100000, "output": 4000}, "cost": object{"input": 3, "output": 15},
			}},
		}},
	})
	return map[string]string{
		".gitconfig": "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",

		".claude/.claude.json": encode(object{
			"hasCompletedOnboarding": true, "theme": "dark",
			"customApiKeyResponses": object{"approved": []string{scriptedKey[len(scriptedKey)-20:]}, "rejected": []string{}},
			"projects":              object{project: object{"hasTrustDialogAccepted": true}},
		}),
		".claude/settings.json": encode(object{"permissions": object{"allow": []string{"Bash"}}}),

		".config/opencode/.npmrc": "offline=true\n", ".config/opencode/opencode.json": opencode,
		".config/kilo/.npmrc": "offline=true\n", ".config/kilo/kilo.json": opencode,

		".codex/config.toml": `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
[analytics]
enabled = false
[feedback]
enabled = false
[features]
daemon_updates = false
remote_plugin = false
apps = false
[model_providers.scripted]
name = "scripted"
base_url = "` + url + `/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
`,

		".copilot/config.json": encode(object{"trustedFolders": []string{project}}),

		".gemini/settings.json": encode(object{
			"security": object{"auth": object{"selectedType": "gemini-api-key"}},
			"general":  object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
			"privacy":  object{"usageStatisticsEnabled": false}, "telemetry": object{"enabled": false},
			"tools": object{"useRipgrep": false}, "model": object{"name": "gemini-2.5-flash"},
		}),
	}
}
