//go:build wine

package wine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func needsScratchDrive(t *testing.T) {
	if os.Getenv("SCRATCH_DRIVE") != "D:" {
		t.Skip("it writes to the top of D:, which only Wine has to spare")
	}
}

func TestAProjectOnAnotherDriveIsOneInAnyLetterCase(t *testing.T) {
	needsScratchDrive(t)
	p := newProject(t).in(`D:\Side Jobs\My App`)
	t.Cleanup(func() { _ = os.RemoveAll(`D:\Side Jobs`) })
	task := p.home + `\the task.md`
	p.write(task, "Write the answer")
	p.write(`Src\answer.txt`, "41")
	p.write(".ralph-loop.toml", `verify = ['tool has Src\answer.txt 42']`)
	p.in(strings.ToUpper(p.dir)).ralph("allow", "--yes")

	// The host names the project in one spelling, and its agent has gone to a folder in another.
	host := p.in(`d:\side jobs\my app\src`)
	host.env = []string{"CLAUDE_PROJECT_DIR=" + p.dir}
	host.typeLoop(`--file '` + task + `'`)
	host.continues(host.reply(done), "Write the answer", "lacks 42")
	p.status("status=running", "iteration=1")

	p.must(os.Rename(p.dir, `D:\Side Jobs\moved`))
	p.must(os.Rename(`D:\Side Jobs\moved`, `D:\Side Jobs\MY APP`))
	p.write(`Src\answer.txt`, "42")
	host.reply(done)
	p.status("status=complete", "verdict=checks_pass", "iteration=2")
	p.has(p.typeLoop("Again").get("systemMessage"), "started", "answer.txt 42")
	if list := p.ralph("list", "--json"); list.get("#") != "1" {
		t.Fatalf("want one project:\n%s", list.output)
	}
}

func TestFoldersThatDifferOnlyInCaseAreTwoProjects(t *testing.T) {
	needsScratchDrive(t)
	p := newProject(t)
	twins := []project{p.in(`D:\twin`), p.in(`D:\TWIN`)}
	for _, twin := range twins {
		t.Cleanup(func() { _ = os.RemoveAll(filepath.Join(twin.dir, ".loophaus")) })
		twin.ralph("start", "Work in "+twin.dir, "--verify", "tool shell check")
	}
	for _, twin := range twins {
		twin.status("status=running", "prompt=Work in "+twin.dir)
	}
}
