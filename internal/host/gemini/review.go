package gemini

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/tidwall/sjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/secret"
	"ralph-loop/internal/text"
)

const (
	readingTools = `["read_file", "read_many_files", "list_directory", "glob", "grep_search"]`
	// Only an administrator's policy outranks the user's own.
	readOnlyPolicy = "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 998\n" +
		"[[rule]]\ntoolName = " + readingTools + "\ndecision = \"allow\"\npriority = 999\n"
	// No flag turns hooks off, but a folder's settings outrank the user's.
	reviewSettings = `{
  "hooksConfig": {"enabled": false}, "skills": {"enabled": false}, "ide": {"enabled": false},
  "experimental": {"enableAgents": false, "autoMemory": false}, "advanced": {"ignoreLocalEnv": true},
  "tools": {"core": ` + readingTools + `, "discoveryCommand": ""}, "mcp": {"serverCommand": ""},
  "context": {
    "fileName": "GEMINI.md", "memoryBoundaryMarkers": [],
    "fileFiltering": {"respectGitIgnore": false, "respectGeminiIgnore": false}
  }
}`
)

// confine has Gemini CLI read a copy of the project. It obeys every GEMINI.md in a folder that it may read, and
// nothing turns that off.
func confine(ctx context.Context, c *host.Confinement) error {
	policy, errPolicy := c.Write("review.toml", readOnlyPolicy)
	errSettings := writeSettings(c)
	if err := cmp.Or(errPolicy, errSettings, overruled(c.Scratch)); err != nil {
		return err
	}
	// In an untrusted folder, its settings would be ignored. The editor's folders would be added to it.
	c.Env = []string{"GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_IDE_WORKSPACE_PATH="}
	// It splits a path at any comma. No server has the name of the scratch folder.
	c.Add("--admin-policy", filepath.Base(policy), "--approval-mode", "default",
		"--extensions", "none", "--allowed-mcp-server-names", filepath.Base(c.Scratch))
	c.AddModel()
	return c.ReadCopy(ctx)
}

// envFile is the key under which provider keeps the lines of the project's env file.
const envFile = ".env"

// provider adds to the project's settings the login variables of the one env file that Gemini CLI would load.
func provider(root string, _ []string) host.ProviderSettings {
	found := host.ReadSettings(filepath.Join(root, ".gemini", "settings.json")).Pick("security.auth", "model.name")
	for dir := root; dir != filepath.Dir(dir) && dir != host.InHome(); dir = filepath.Dir(dir) {
		for _, path := range []string{filepath.Join(dir, ".gemini", envFile), filepath.Join(dir, envFile)} {
			if !disk.Exists(path) {
				continue
			}
			if lines := loginLines(path); lines != "" {
				found.Values[envFile], found.Files = lines, append(found.Files, path)
			}
			return found
		}
	}
	return found
}

func loginLines(path string) (lines string) {
	for _, variable := range secret.ReadEnvFile(path) {
		if loginVariable().MatchString(variable.Name) {
			lines += variable.Name + "='" + variable.Value + "'\n"
		}
	}
	return lines
}

var loginVariable = text.Pattern(
	`^(GEMINI_(API_KEY.*|MODEL|DEFAULT_AUTH_TYPE|CLI_USE_COMPUTE_ADC|CLI_CUSTOM_HEADERS)|` +
		`GOOGLE_(API_KEY|APPLICATION_CREDENTIALS|CLOUD_.*|GENAI_.*|.*_BASE_URL)|CODE_ASSIST_.*|HTTPS?_PROXY)$`)

// writeSettings gives the scratch folder our settings, with the project's provider.
func writeSettings(c *host.Confinement) (err error) {
	settings := reviewSettings
	for key, value := range c.Settings {
		if lines, _ := value.(string); key == envFile {
			_, err = c.Write(".gemini/"+envFile, lines)
		} else {
			settings, err = sjson.Set(settings, key, value)
		}
		if err != nil {
			return err
		}
	}
	_, err = c.Write(".gemini/settings.json", settings)
	return err
}

// overruled finds an administrator's settings that would outrank ours, for a start in dir.
func overruled(dir string) error {
	const hint = "Choose another reviewer with --review-with or --review-cmd"
	if hasAdminPolicy(dir) {
		return text.Error("Gemini CLI has an administrator's policy, so ours cannot make it read-only", hint)
	}
	system := host.ReadSettings(settingsFiles("/", dir)[0])
	if on, path := system.Get("hooksConfig.enabled"); on.Bool() {
		return text.Error("Gemini CLI's hooks are forced on by "+path+", so a review would fire them", hint)
	}
	return nil
}
