package plugin

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/text"
)

const windows = runtime.GOOS == "windows"

// place is where an installation goes.
type place struct {
	host.Place
	// receipt is the file that remembers what was there before us.
	receipt string
}

func newPlace(project string) (place, error) {
	home, err := os.UserHomeDir()
	if err != nil || !filepath.IsAbs(home) {
		return place{}, text.Error("cannot tell where your home folder is",
			"Set HOME (USERPROFILE on Windows) to its full path")
	}
	p := place{Place: host.Place{Version: Version, Commands: commands()}}
	p.Binary = filepath.Join(home, ".local", "bin", "ralph-loop")
	state := filepath.Join(home, ".local", "state")
	if windows {
		p.Binary += ".exe"
		state = host.Folder("LOCALAPPDATA", state)
	}
	p.receipt = filepath.Join(host.Folder("XDG_STATE_HOME", state), "ralph-loop", "installed.json")
	if project == "" {
		return p, nil
	}
	if p.Project, err = filepath.Abs(project); err != nil {
		return p, fmt.Errorf("cannot find the project folder: %w", err)
	}
	// A host reads the home folder's settings as the user's own, so they are not a project's.
	if disk.Same(p.Project, home) {
		p.Project = ""
	}
	return p, nil
}

// advice is what the user should know whatever the host.
func (p place) advice() []string {
	var lines []string
	if p.Project != "" {
		lines = append(lines, "These files hold the path of your own binary. "+
			"Keep them out of git; teammates run `ralph-loop install --project`.")
	}
	dir := filepath.Dir(p.Binary)
	isDir := func(entry string) bool { return disk.Same(entry, dir) }
	switch {
	case slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), isDir):
	case windows:
		lines = append(lines, dir+" is not on your PATH. Run this once in PowerShell, then open a new terminal:",
			"  [Environment]::SetEnvironmentVariable('Path', "+host.QuotePowerShell(dir+";")+
				" + [Environment]::GetEnvironmentVariable('Path', 'User'), 'User')")
	default:
		lines = append(lines, dir+" is not on your PATH. Add this line to your shell's profile:",
			`  export PATH="$HOME/.local/bin:$PATH"`)
	}
	return append(lines, "Check the set-up with `ralph-loop doctor`.")
}

// target is one host, with what it needs at one place.
type target struct {
	host.Traits
	host.Installation
	capVariable string
}

func (p place) targets(specs ...host.Spec) (all []target) {
	for _, spec := range specs {
		all = append(all, target{spec.Traits(), spec.Install(p.Place), spec.CapVariable})
	}
	return all
}

func (h target) found() bool {
	_, err := exec.LookPath(h.Name)
	return err == nil || disk.Exists(h.UserDir) || disk.Exists(h.Sign)
}

func (h target) sharesHooks() bool {
	ours := slices.ContainsFunc(h.Files, func(file host.File) bool { return file.Path == h.HooksFile })
	return h.HooksFile != "" && !ours
}
