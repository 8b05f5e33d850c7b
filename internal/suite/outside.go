package suite

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/project"
	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
)

// A script that is not among the project's files is not rewritten for the copy. If it names the project, it would
// run there: on the agent's tests, and with the user's files to write to.

func (r *reach) outsidePrograms(commands [][]string, folders []string) {
	for _, words := range commands {
		r.outsideProgram(words[0], folders)
	}
}

// outsideProgram notes a command's program, if it is such a script.
func (r *reach) outsideProgram(word string, folders []string) {
	if !strings.Contains(word, "/") {
		if isKnown(word) {
			return
		}
		if file, err := exec.LookPath(word); err == nil {
			r.outsideScript(file, folders)
		}
	}
	r.outsideScript(word, folders)
}

// outsideScript notes the script that a word may name, and those that it runs in turn.
func (r *reach) outsideScript(word string, folders []string) {
	if r.find(folders, word) != "" {
		return
	}
	spellings := []string{fork.ExpandHome(word), os.ExpandEnv(word)}
	// As in "$(dirname "$0")/lib.sh".
	if before, after, found := strings.Cut(word, "/"); found && strings.Contains(before, "$") {
		spellings = append(spellings, after)
	}
	for _, folder := range folders {
		for _, name := range spellings {
			file := disk.Resolve(disk.Resolve(r.Root, folder), name)
			if _, known := r.outside[file]; known || isLauncher(file) {
				continue
			}
			text := scriptText(file)
			if text == "" {
				continue
			}
			if r.outside[file] = text; isShellScript(filepath.ToSlash(file), text) {
				r.outsidePrograms(shell.Invocations(text), union(folders, []string{filepath.Dir(file)}))
			}
		}
	}
}

// isLauncher reports an installed package's program. It names the project only to find that package.
func isLauncher(file string) bool {
	return project.InFolder(filepath.ToSlash(file), "node_modules") ||
		project.IsPythonEnvironment(filepath.Join(file, "../.."))
}

// scriptText is empty for what is no script.
func scriptText(file string) string {
	const largest = 1 << 20
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return ""
	}
	if text, _ := disk.ReadText(file); !strings.Contains(text, "\x00") {
		return text
	}
	return ""
}

// commentLine leaves a #! line alone, which may name a program in the project.
var commentLine = text.Pattern(`(?m)^[ \t]*# .*`)

// wayBack returns an error if a check would leave a fork for the user's project. rewrite fits its scripts to the fork.
func (r *reach) wayBack(f *fork.Fork, command string, rewrite func(string) string) error {
	scripts := maps.Clone(r.outside)
	for name, isText := range r.read {
		if isText {
			scripts[name] = rewrite(r.text(name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		script := commentLine().ReplaceAllString(scripts[name], "")
		isShell := filepath.IsAbs(name) || r.scripts[name] && isShellScript(name, script)
		if f.Relocate(script) != script || isShell && f.LeadsBack(script) {
			return fmt.Errorf("%s names the project's folder or its build folder, so it cannot run in a copy", name)
		}
	}
	if f.LeadsBack(f.Relocate(command)) {
		return fmt.Errorf("`%s` names the project's folder in a way that cannot lead to a copy", command)
	}
	return nil
}

// WayBack returns an error if one of some checks would leave a worktree for the user's project. root has their files,
// which are the agent's to commit, and so cannot be rewritten.
func WayBack(root string, f *fork.Fork, commands []string) error {
	if len(commands) == 0 {
		return nil
	}
	if link := f.LinkBack(); link != "" {
		return fmt.Errorf("the link %s names the project's folder, so a check in a copy would follow it there", link)
	}
	files := newClaimFiles(Claim{Root: root})
	here := fork.Of(root)
	for _, command := range commands {
		moved, _ := here.Check(command)
		if err := files.follow(moved).wayBack(f, command, func(text string) string { return text }); err != nil {
			return err
		}
	}
	return nil
}
