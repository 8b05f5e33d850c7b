package gemini

import (
	"cmp"
	"context"
	"path/filepath"

	"ralph-loop/internal/host"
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
    "fileName": "` + instructionFile + `", "memoryBoundaryMarkers": [],
    "fileFiltering": {"respectGitIgnore": false, "respectGeminiIgnore": false}
  }
}`
)

// confine has Gemini CLI read a copy of the project. It obeys every GEMINI.md in a folder that it may read, and
// nothing turns that off.
func confine(ctx context.Context, c *host.Confinement) error {
	policy, errPolicy := c.Write("review.toml", readOnlyPolicy)
	_, errSettings := c.Write(".gemini/settings.json", reviewSettings)
	if err := cmp.Or(errPolicy, errSettings, c.StartAside(), overruled(c.Scratch)); err != nil || c.Trial {
		return err
	}
	// In an untrusted folder, its settings would be ignored. The editor's folders would be added to it.
	c.Env = []string{"GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_IDE_WORKSPACE_PATH="}
	// It splits a path at any comma. No server has the name of the scratch folder.
	c.Add("--admin-policy", filepath.Base(policy), "--approval-mode", "default",
		"--extensions", "none", "--allowed-mcp-server-names", filepath.Base(c.Scratch))
	c.AddModel()
	c.LoginHint = "A reviewer does not read the project's .env, so keep the key in ~/.gemini/.env"
	c.Project = filepath.Join(c.Scratch, "project-copy")
	return copyProject(ctx, c.Root, c.Project, c.Handout)
}

// overruled finds an administrator's settings that would outrank ours, for a start in dir.
func overruled(dir string) error {
	const hint = "Choose another reviewer with --review-with or --review-cmd"
	if hasAdminPolicy(dir) {
		return text.Error("Gemini CLI has an administrator's policy, so ours cannot make it read-only", hint)
	}
	system := host.ReadSettings(settingsFiles(systemDir("/"), "", "")[0])
	if on, path := system.Get("hooksConfig.enabled"); on.Bool() {
		return text.Error("Gemini CLI's hooks are forced on by "+path+", so a review would fire them", hint)
	}
	return nil
}
