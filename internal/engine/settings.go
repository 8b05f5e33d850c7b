package engine

import (
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/config"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// SettingsRoot is the folder of the caller's settings file. A loop's worktree may have another version, or none.
func (c Caller) SettingsRoot() string {
	store := c.StoreToStart()
	if w := store.Worktree(); w != nil {
		return w.Project
	}
	return store.Root
}

// WithSettings reads the settings, once, into a request for a new loop. A resume has its terms already.
func WithSettings(c Caller, request config.Request, use config.Use) (config.Request, error) {
	if request.Resume {
		return request, nil
	}
	files, err := c.settingsFiles(request.NoSettings)
	if err != nil || len(files) == 0 {
		return request, err
	}
	root, saved := c.StoreToStart().Root, config.Combine(files, use)
	fromRoot := func(path string) string { return disk.Resolve(root, projectPath(root, root, path)) }
	if path := saved.Layer().Plan; path != "" && !request.Given("plan") {
		request.Plan = fromRoot(path)
	}
	plan, err := loadPlan(root, projectPath(root, c.Dir, request.Plan))
	if err != nil {
		return request, err
	}
	call := config.Call{Flags: request, Plan: plan.Request, ByAgent: c.Agent, InGit: func() bool {
		_, err := git.Open(root)
		return err == nil
	}}
	saved, notes, err := config.Under(call, saved)
	request.Saved, request.Notes = saved, append(request.Notes, notes...)

	// These are needed before the layers are put together.
	layer := saved.Layer()
	request.Worktree = request.Worktree || layer.Worktree
	request.JSON, request.Verbose = request.JSON || layer.JSON, request.Verbose || layer.Verbose
	if strings.ContainsAny(layer.Criteria, `./\`) {
		request.Criteria = fromRoot(layer.Criteria)
	}
	return request, err
}

// AgentSettings returns what the settings say of the agent alone, for a run that resumes a loop without one.
func AgentSettings(c Caller, request config.Request) (config.Saved, error) {
	files, err := c.settingsFiles(request.NoSettings)
	saved := config.Combine(files, config.Run)
	saved.Entries = slices.DeleteFunc(saved.Entries, func(e config.Entry) bool {
		return !slices.Contains([]string{"host", "agent-cmd", "acp", "acp-allow"}, e.Name)
	})
	return saved, err
}

// settingsFiles returns the files that exist, lowest first, or the reason why no loop may start.
func (c Caller) settingsFiles(ignore bool) (files []*config.SettingsFile, err error) {
	if ignore && !c.Agent {
		return nil, nil
	}
	user, err := config.UserSettings()
	if err != nil {
		return nil, err
	}
	if user != nil {
		// An agent's shell can name any config folder, so there only content that the user has started with counts.
		approval := state.ApprovalOf(user.Path)
		user.Approved = approval.Covers(user.Content) || !c.Agent && approval.Grant(user.Content) == nil
		files = append(files, user)
	}
	project, approval, err := c.projectSettings()
	switch {
	case err != nil:
		return nil, err
	case project == nil && c.Agent && approval.Exists():
		return nil, text.Error(config.SettingsName+" was approved and is gone, so its checks would be lost",
			"Put it back, or ask the user to run `ralph-loop allow`")
	case project != nil && !approval.Covers(project.Content):
		cause := config.SettingsName + " is not approved yet:"
		hint := "Run `ralph-loop allow` in a terminal, or start with --no-settings"
		if approval.Exists() {
			cause = config.SettingsName + " has changed since it was approved:"
		}
		if c.Agent {
			hint = "Ask the user to run `ralph-loop allow`"
		}
		for _, line := range project.Lines() {
			cause += "\n  " + text.Visible(line)
		}
		return nil, text.Error(cause, hint)
	case project != nil:
		project.Approved = true
		files = append(files, project)
	}
	if ignore && len(files) > 0 {
		return nil, c.userOnly("--no-settings")
	}
	return files, nil
}

func (c Caller) projectSettings() (*config.SettingsFile, state.Approval, error) {
	root := c.SettingsRoot()
	file, err := config.ProjectSettings(root)
	return file, state.ApprovalOf(filepath.Join(root, config.SettingsName)), err
}

// AllowSettings is Allow for the project's settings file. What it approves is what it read and showed.
func AllowSettings(c Caller, confirm func(waiting []string) error) (shown []string, err error) {
	if err := c.userOnly("allow"); err != nil {
		return nil, err
	}
	file, approval, err := c.projectSettings()
	approve := approval.Forget
	switch {
	case err != nil:
		return nil, err
	case file == nil && approval.Exists():
		shown = []string{"go without " + config.SettingsName + ", which was approved and is gone"}
	case file != nil && !approval.Covers(file.Content):
		shown = []string{"the settings in " + file.Path + ":"}
		for _, line := range file.Lines() {
			shown = append(shown, "  "+line)
		}
		approve = func() error { return approval.Grant(file.Content) }
	default:
		return nil, nil
	}
	if err = confirm(shown); err == nil {
		err = approve()
	}
	if err != nil {
		return nil, err
	}
	return shown, nil
}

// approvedOf returns the commands that may run: all that the user starts, and of an agent's the approved settings'.
func (d *draft) approvedOf(commands []string) []string {
	if !d.Agent {
		return commands
	}
	approved := loop.State{Terms: d.saved.Approved().Layer().Terms}.Commands()
	return slices.DeleteFunc(approved, func(command string) bool { return !slices.Contains(commands, command) })
}
