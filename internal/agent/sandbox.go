package agent

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// What toolchains write to as they build and test: by the variables that move it, and by default below the home folder.
// Folders with programs on PATH or with credentials are not among them.
const (
	cacheVariables = "XDG_CACHE_HOME GOCACHE GOMODCACHE GOLANGCI_LINT_CACHE npm_config_cache YARN_CACHE_FOLDER " +
		"UV_CACHE_DIR PIP_CACHE_DIR CARGO_TARGET_DIR CARGO_BUILD_BUILD_DIR NUGET_PACKAGES CCACHE_DIR"
	cacheFolders = ".cache Library/Caches go/pkg .npm .local/share/pnpm/store Library/pnpm/store .yarn/berry " +
		".bun/install/cache .cargo/registry .cargo/git .m2/repository .gradle/caches .gradle/daemon .gradle/native " +
		".gradle/wrapper .nuget/packages .hex/packages"
)

// RepairSandbox is the next step where one cannot start.
const RepairSandbox = "On Linux it needs bubblewrap and user namespaces, which a container or AppArmor may turn off"

// TrySandbox says why the program's sandbox would not hold in a folder, or is nil. It starts no conversation.
func (p Program) TrySandbox(dir string) error {
	spec, _ := hosts.Named(p.Host)
	sandbox, title := spec.Headless.Sandbox, p.Traits().Title
	const instead = "Give --sandbox=false, and set its permissions yourself, or choose --host claude or codex"
	switch {
	case sandbox == nil:
		return text.Error("--sandbox cannot confine "+title+", which has no sandbox that we know of", instead)
	case sandbox.Trial == "" && runtime.GOOS == "windows":
		return text.Error("--sandbox cannot confine "+title+" on Windows", "Use WSL 2 or --host codex")
	}
	if _, err := sandbox.Args(host.Bounds{Dir: dir, Given: p.Args}); err != nil {
		return err
	}
	return p.startSandbox(*sandbox, dir)
}

func (p Program) startSandbox(sandbox host.Sandbox, dir string) error {
	title, trial := p.Traits().Title, append([]string{p.Host}, strings.Fields(sandbox.Trial)...)
	if sandbox.Trial == "" {
		if runtime.GOOS != "linux" {
			return nil
		}
		for program := range strings.FieldsSeq("bwrap " + sandbox.Needs) {
			if _, err := exec.LookPath(program); err != nil {
				return text.Error(title+"'s sandbox needs "+program+", which is not on PATH",
					"Install the package "+strings.Replace(program, "bwrap", "bubblewrap", 1))
			}
		}
		// The hosts notice a missing program, but not a kernel that refuses it.
		trial = strings.Fields("bwrap --unshare-user --unshare-pid --unshare-net --ro-bind / / --proc /proc")
	}
	self, err := os.Executable()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var said strings.Builder
	cmd := exec.Command(trial[0], append(trial[1:], self, "--version")...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, hosts.ChildEnvironment(), &said
	if err := cmp.Or(err, proc.Run(ctx, cmd)); err != nil {
		cause := text.OneLine(cmp.Or(lastLines(said.String()), err.Error()), 300)
		return text.Error(title+"'s sandbox cannot start: "+cause, RepairSandbox)
	}
	return nil
}

// hostArgs are the user's arguments for a pass and, with --sandbox, those that confine it.
func (a *Agent) hostArgs(pass host.Request) ([]string, error) {
	if !a.program.Sandbox {
		return a.program.Args, nil
	}
	given := a.headless.WithoutModes(a.program.Args)
	bounds := host.Bounds{
		Dir: pass.Dir, Given: given, Repository: pass.Dir, Logs: filepath.Dir(state.At(a.guard.Root).Path()),
		Caches: caches(Environment(a.guard.Root, pass.Dir, pass.Item)),
	}
	if repo, err := git.Open(pass.Dir); err == nil && !holdsHome(repo.Dir) {
		bounds.Repository = filepath.Clean(repo.Dir)
	}
	args, err := a.headless.Sandbox.Args(bounds)
	return slices.Concat(given, args), err
}

// placeholders returns what removes those that the sandbox has left in a folder since this call.
func (a *Agent) placeholders(dir string) (remove func()) {
	var absent []string
	if a.program.Sandbox {
		absent = slices.DeleteFunc(strings.Fields(a.headless.Sandbox.Leaves), func(name string) bool {
			return disk.Exists(filepath.Join(dir, name))
		})
	}
	return func() {
		for _, name := range absent {
			if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && info.Size() == 0 {
				_ = os.Remove(filepath.Join(dir, name))
			}
		}
	}
}

// caches lists those that a process with some environment would use.
func caches(env []string) (folders []string) {
	main, _ := os.UserCacheDir()
	for _, entry := range append(env, "XDG_CACHE_HOME="+main) {
		if name, folder, _ := strings.Cut(entry, "="); shell.Among(name, cacheVariables) && filepath.IsAbs(folder) {
			// The agent could not make it.
			_ = os.MkdirAll(folder, 0o700)
			folders = append(folders, disk.RealPath(folder))
		}
	}
	home, _ := os.UserHomeDir()
	for name := range strings.FieldsSeq(cacheFolders) {
		folders = append(folders, disk.RealPath(filepath.Join(home, name)))
	}
	slices.Sort(folders)
	return slices.DeleteFunc(slices.Compact(folders), func(folder string) bool {
		return !filepath.IsAbs(folder) || !disk.Exists(folder) || holdsHome(folder)
	})
}

func holdsHome(folder string) bool {
	home, _ := os.UserHomeDir()
	return disk.Within(disk.RealPath(folder), disk.RealPath(home))
}

// Allowing returns the program with the least that lets it make the calls that were denied in a pass: its sandbox if
// that may be used, else the right to run commands, else that to reach outside the project. It loses no argument.
func (p Program) Allowing(denied host.Result, mayUseSandbox bool) Program {
	spec, _ := hosts.Named(p.Host)
	h, wider := spec.Headless, p
	for _, grant := range denied.Grants {
		wider.Args = h.Adding(wider.Args, grant)
	}
	commands := cmp.Or(h.CommandArgs, h.EditArgs)
	hasCommands := p.Sandbox || slices.Equal(h.Adding(p.Args, commands), p.Args)
	// Where commands are allowed by a sandbox alone, it has to start.
	noSandbox := denied.SandboxFault != "" || !mayUseSandbox && h.CommandArgs == ""
	switch {
	case noSandbox, hasCommands && slices.Equal(wider.Args, p.Args):
		wider.Sandbox, wider.Args = false, h.Adding(h.Adding(wider.Args, commands), h.PathArgs)
	case hasCommands:
	case mayUseSandbox:
		wider.Sandbox = true
	default:
		wider.Args = h.Adding(wider.Args, commands)
	}
	return wider
}
