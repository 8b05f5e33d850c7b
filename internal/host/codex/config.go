package codex

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
)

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

func (c config) trusts(root string) bool {
	return c.get("projects", root, "trust_level") == "trusted" ||
		c.get("projects", disk.RealPath(root), "trust_level") == "trusted"
}

// layer is one source of settings.
type layer struct {
	config
	origin string
}

const profileSuffix = ".config.toml"

func systemDir(system string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(os.Getenv("ProgramData"), "OpenAI", "Codex")
	}
	return filepath.Join(system, "etc", "codex")
}

// layers returns the settings of a start in root with the user's arguments, the one that wins first. With no root,
// they are those of a start outside any project.
func layers(system, root string, given []string) (all []layer) {
	settings := host.Values(given, "-c", "--config")
	for _, feature := range host.Values(given, "--enable") {
		settings = append(settings, "features."+feature+"=true")
	}
	for _, feature := range host.Values(given, "--disable") {
		settings = append(settings, "features."+feature+"=false")
	}
	for _, setting := range slices.Backward(settings) {
		given := layer{origin: "its arguments"}
		// What is no TOML is a bare string, and no setting that we ask for is one.
		_ = toml.Unmarshal([]byte(setting), &given.config)
		all = append(all, given)
	}
	add := func(path string) { all = append(all, layer{readConfig(path), path}) }
	userFile := filepath.Join(userDir(), "config.toml")
	if root != "" && readConfig(userFile).trusts(root) {
		add(filepath.Join(root, ".codex", "config.toml"))
	}
	if profile := host.LastValue(given, "-p", "--profile"); profile != "" {
		add(filepath.Join(userDir(), profile+profileSuffix))
	}
	add(userFile)
	add(filepath.Join(systemDir(system), "config.toml"))
	return all
}

func hooksOff(dir string, given []string) string {
	return cmp.Or(hooksDisabled(layers("/", dir, given)), managedHooksOnly("/"))
}

func hooksDisabled(all []layer) string {
	for _, l := range all {
		for _, name := range []string{"hooks", "codex_hooks"} {
			if on, set := l.get("features", name).(bool); on {
				return ""
			} else if set {
				return "hooks are disabled by features." + name + " in " + l.origin
			}
		}
	}
	return ""
}

func managedHooksOnly(system string) string {
	path := filepath.Join(systemDir(system), "requirements.toml")
	if readConfig(path).get("allow_managed_hooks_only") == true {
		return "our hooks are disabled by allow_managed_hooks_only in " + path
	}
	return ""
}
