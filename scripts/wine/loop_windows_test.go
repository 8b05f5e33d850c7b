//go:build wine

package wine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAHookLoopEndsOnlyWhenItsChecksPass(t *testing.T) {
	p := newProject(t)
	p.typeLoop(`Greet --verify 'tool has "my greeting.txt" "hello, world" && tool has b.txt b' --on-end 'tool shell end'`)
	p.continues(p.reply("I made a start."), "Pass 2", "Greet")
	p.write("my greeting.txt", "hello, wrold")
	p.continues(p.reply(done), "Pass 3", "FAIL: my greeting.txt lacks hello, world")
	p.write("my greeting.txt", "hello, world")
	p.continues(p.reply(done), "Pass 4", "FAIL: b.txt lacks b")
	p.write("b.txt", "b")
	p.reply(done)
	p.status("status=complete", "verdict=checks_pass", "iteration=4")
	p.has(p.shells(), "end in cmd")
}

func TestRunWorksUntilTheCheckPasses(t *testing.T) {
	p := newProject(t)
	p.ralph("run", "Zähle", "--agent-cmd", `tool agent "my work.txt"`, "--verify", `tool has "my work.txt" "work 3"`)
	p.status("status=complete", "verified=true", "iteration=3")
	p.has(p.read("prompt2.txt"), "Zähle", "FAIL: my work.txt lacks work 3")
}

// npm installs each host as a batch file, whose arguments cmd.exe reads first.
func TestRunStartsAHostThatIsABatchFile(t *testing.T) {
	p := newProject(t)
	p.write(p.home+`\bin\claude.cmd`, "@tool host %*\r\n")
	given := []string{"--allowedTools", "Read&Edit", "a|b", "two words", `C:\a b\`}
	p.ralph(append([]string{"run", "Work", "--host", "claude", "--max-iterations", "1", "--"}, given...)...)
	p.status("status=complete")
	p.has(p.read("arguments.txt"), strings.Join(given, "\n")+"\n", p.home)
}

func TestCriteriaUseTheProjectsPython(t *testing.T) {
	p := newProject(t)
	p.program(`.venv\Scripts\python.exe`)
	p.write("requirements.txt", "pytest")
	p.write("app.py", "")
	p.typeLoop("Fix --criteria programming")
	p.reply("Working.")
	p.has(p.read("python.txt"), "-m pytest\n", "-m compileall")
}

// shells returns what `tool shell` has recorded since the last call.
func (p project) shells() string {
	path := filepath.Join(p.home, "shells.txt")
	defer func() { _ = os.Remove(path) }()
	return p.read(path)
}
