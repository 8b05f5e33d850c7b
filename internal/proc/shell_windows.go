package proc

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// PickShell names the shell for commands that are written here and now: the path of sh if that is on PATH,
// as it is in Git Bash, and otherwise Cmd.
func PickShell() string {
	if sh, err := exec.LookPath("sh"); err == nil {
		return sh
	}
	return Cmd
}

func shellCommand(shell, line string) *exec.Cmd {
	if shell = cmp.Or(shell, PickShell()); shell != Cmd {
		return exec.Command(shell, "-c", line)
	}
	cmd := exec.Command(cmp.Or(os.Getenv("ComSpec"), Cmd))
	// cmd.exe does not follow Go's quoting. With /s it strips the outer quotes and keeps the rest as typed.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: syscall.EscapeArg(cmd.Path) + ` /d /s /c "` + line + `"`}
	return cmd
}

// addToolsOfSh lets Git's sh find grep and the rest. They lie beside it, where PowerShell's PATH does not lead.
func addToolsOfSh(cmd *exec.Cmd) {
	if !strings.EqualFold(filepath.Base(cmd.Path), "sh.exe") {
		return
	}
	path, tools := "", filepath.Dir(cmd.Path)
	for _, entry := range cmd.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.EqualFold(name, "PATH") {
			path = value
		}
	}
	isTools := func(folder string) bool { return strings.EqualFold(filepath.Clean(folder), tools) }
	if !slices.ContainsFunc(filepath.SplitList(path), isTools) {
		// In front, since Windows has a find and a sort of its own.
		cmd.Env = append(cmd.Environ(), "PATH="+tools+";"+path)
	}
}
