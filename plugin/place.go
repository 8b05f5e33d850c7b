package plugin

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"ralph-loop/internal/disk"
)

const windows = runtime.GOOS == "windows"

// place is where an installation goes: one user's machine, and perhaps only one project on it.
type place struct {
	home, project string
	// binary is the stable copy that every hook calls.
	binary string
	// receipt is the file that remembers what was there before us.
	receipt string
}

func newPlace(project string) (place, error) {
	home, err := os.UserHomeDir()
	if err != nil || !filepath.IsAbs(home) {
		return place{}, errors.New("cannot tell where your home folder is; set HOME (USERPROFILE on Windows) to its full path")
	}
	p := place{home: home, binary: filepath.Join(home, ".local", "bin", "ralph-loop")}
	state := filepath.Join(home, ".local", "state")
	if windows {
		p.binary += ".exe"
		state = folder("LOCALAPPDATA", state)
	}
	p.receipt = filepath.Join(folder("XDG_STATE_HOME", state), "ralph-loop", "installed.json")
	if project == "" {
		return p, nil
	}
	if p.project, err = filepath.Abs(project); err != nil {
		return p, fmt.Errorf("cannot find the project folder: %w", err)
	}
	// A host reads the home folder's settings as the user's own, so they are not a project's.
	if sameFile(p.project, home) {
		p.project = ""
	}
	return p, nil
}

// hosts lists every host, Claude Code first.
func (p place) hosts() []host {
	return []host{claude(p), opencode(p), codex(p), gemini(p)}
}

// via names this registration to the hook, which may be reached through several.
func (p place) via() string {
	if p.project != "" {
		return "project"
	}
	return "user"
}

// settingsDir picks a host's folder for this place.
func (p place) settingsDir(userDir, inProject string) string {
	if p.project != "" {
		return filepath.Join(p.project, inProject)
	}
	return userDir
}

// advice is what the user should know whatever the host.
func (p place) advice() []string {
	var lines []string
	if p.project != "" {
		lines = append(lines, "These files hold the path of your own binary. Keep them out of git; teammates run `ralph-loop install --project`.")
	}
	dir := filepath.Dir(p.binary)
	switch {
	case slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), func(d string) bool { return sameFile(d, dir) }):
	case windows:
		lines = append(lines, dir+" is not on your PATH. Run this once in PowerShell, then open a new terminal:",
			"  [Environment]::SetEnvironmentVariable('Path', "+quotePowerShell(dir+";")+" + [Environment]::GetEnvironmentVariable('Path', 'User'), 'User')")
	default:
		lines = append(lines, dir+" is not on your PATH. Add this line to your shell's profile:",
			`  export PATH="$HOME/.local/bin:$PATH"`)
	}
	return append(lines, "Check the set-up with `ralph-loop doctor`.")
}

// host is what one agent program needs at one place.
type host struct {
	name, title string
	// userDir holds the user's own settings, and dir those of this place.
	userDir, dir string
	// files are wholly ours.
	files []asset
	// hooksFile is where the host reads hooks. It is shared with other tools unless it is among files.
	hooksFile string
	// hooks start with the stop event.
	hooks []hook
	// capFile holds the block cap, for a host that has one.
	capFile string
	// advice follows an install. shiftWarning follows a removal that moved other tools' hooks up.
	advice, shiftWarning string
}

func (h host) found() bool {
	_, err := exec.LookPath(h.name)
	return err == nil || disk.Exists(h.userDir) || disk.Exists(h.dir)
}

func (h host) sharesHooks() bool {
	return h.hooksFile != "" && !slices.ContainsFunc(h.files, func(a asset) bool { return a.path == h.hooksFile })
}

// folder returns the folder that an environment variable names, or else the usual one.
func folder(variable, usual string) string {
	if value := os.Getenv(variable); value != "" {
		if dir, err := filepath.Abs(value); err == nil {
			return dir
		}
	}
	return usual
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
