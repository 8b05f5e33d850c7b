package engine

import (
	"path/filepath"
	"slices"

	"ralph-loop/internal/config"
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

// WithSettings merges the options of a new loop from all their sources. A resume has its terms already.
func WithSettings(c Caller, request config.Request) (config.Request, error) {
	if request.Resume {
		return request, nil
	}
	return Merged(c, request)
}

// Merged reads the settings, once, and lays a request over them. A resume takes only the agent from them.
func Merged(c Caller, request config.Request) (config.Request, error) {
	files, err := c.settingsFiles(request.NoSettings)
	if err != nil {
		return request, err
	}
	return request.Merge(config.Call{Root: c.StoreToStart().Root, Dir: c.Dir, Settings: files, ByAgent: c.Agent})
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
		return nil, c.UserOnly("--no-settings")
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
	if err := c.UserOnly("allow"); err != nil {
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
func (d *draft) approvedOf(commands []string, options config.Source) []string {
	if !d.Agent {
		return commands
	}
	approved := loop.State{Terms: options.Approved().Terms}.Commands()
	return slices.DeleteFunc(approved, func(command string) bool { return !slices.Contains(commands, command) })
}
