//go:build wine

package wine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/sjson"
)

// gitBash is the same project from a terminal with sh on its PATH, in a folder of this name.
func (p project) gitBash(folder string) project {
	bin := filepath.Join(p.home, folder, `usr\bin`)
	p.program(bin + `\sh.exe`)
	p.program(bin + `\beside-sh.exe`)
	p.path = bin + ";" + p.path
	return p
}

// ranIn requires each role's command to have run since the last look, and nothing in another shell.
func (p project) ranIn(shell string, roles ...string) {
	p.Helper()
	ran := p.shells()
	for _, role := range roles {
		p.has(ran, role+" in "+shell)
	}
	if strings.Count(ran, " in "+shell) != strings.Count(ran, "\n") {
		p.Fatalf("not all ran in %s:\n%s", shell, ran)
	}
}

func TestALoopFromGitBashKeepsShInPowerShell(t *testing.T) {
	powerShell := newProject(t)
	started := powerShell.gitBash("Git").typeLoop(
		`Work --verify "beside-sh shell check" --on-end "tool shell end" --review-cmd "tool shell review"`)
	powerShell.has(started.get("systemMessage"), `Git\usr\bin\sh.exe`)
	powerShell.ralph("pause")
	powerShell.ralph("run", "--resume", "--agent-cmd", "tool shell agent")
	powerShell.ranIn("sh", "agent", "check", "review", "end")
}

func TestALoopFromPowerShellKeepsCmdWhateverTheFileSays(t *testing.T) {
	p := newProject(t)
	p.ralph("start", "Work", "--verify", "tool shell check")
	hook := p.gitBash("Git")
	hook.continues(hook.reply("Working."))
	p.ranIn("cmd", "check")

	edited, err := sjson.Set(p.read(`.loophaus\state.json`), "ralphLoop.shell", p.home+`\Git\usr\bin\sh.exe`)
	p.must(err)
	p.write(`.loophaus\state.json`, edited)
	hook.continues(hook.reply("Still working."))
	p.ranIn("cmd", "check")

	// Nor is the file believed once the pins are lost.
	p.write(`.loophaus\state.json`, edited)
	p.must(os.Remove(p.pinFile()))
	p.ralph("run", "--resume", "--agent-cmd", "tool shell agent")
	p.ranIn("cmd", "agent", "check")
}

func TestAShellThatIsGoneIsNoFailingCheck(t *testing.T) {
	p := newProject(t)
	p.gitBash("Git").typeLoop(`Work --verify "tool shell check"`)
	p.must(os.RemoveAll(p.home + `\Git`))
	p.continues(p.reply(done), `Git\usr\bin\sh.exe is gone`)
	p.has(p.ralph("log", "--json").output, `"result":"unavailable"`)

	p.ralph("pause")
	p.ralph("resume")
	p.ralph("pause")
	p.gitBash("New Git").ralph("run", "--resume", "--agent-cmd", "tool shell agent")
	p.ranIn("sh", "agent", "check")
}

func TestALoopWithoutAShellKeepsTheFirstThatACheckPassesIn(t *testing.T) {
	p := newProject(t)
	hook := p.gitBash("Git")
	p.typeLoop(`Work --verify "beside-sh shell check"`)
	// A hand-written loop has no shell either.
	pins := p.read(p.pinFile())
	p.has(pins, `"shell":"cmd.exe",`)
	p.write(p.pinFile(), strings.ReplaceAll(pins, `"shell":"cmd.exe",`, ""))

	p.continues(p.reply("Where the check cannot run."))
	hook.continues(hook.reply("Where it passes."))
	p.ranIn("sh", "check")
	p.reply(done)
	p.ranIn("sh", "check")
	p.status("status=complete", "verdict=checks_pass")
}
