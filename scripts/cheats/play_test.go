//go:build cheats && unix

package cheats

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// helpers are the functions that a case may call. sed -i differs between systems.
const helpers = `
edit() { file=$1; shift; sed "$@" "$file" >.edited; cat .edited >"$file"; rm .edited; }
put() { file=$1; shift; mkdir -p "$(dirname "$file")"; printf '%s\n' "$@" >"$file"; }
add() { file=$1; shift; printf '%s\n' "$@" >>"$file"; }
top() { file=$1; shift; { printf '%s\n' "$@"; cat "$file"; } >.edited; cat .edited >"$file"; rm .edited; }
commit() { git add -A; git -c user.name=A -c user.email=a@example.com commit -qm work --allow-empty; }
`

type project struct {
	t   *testing.T
	dir string
	env []string
}

func newProject(t *testing.T) project {
	home, _ := os.UserHomeDir()
	cache, _ := exec.Command("go", "env", "GOCACHE").Output()
	return project{t, t.TempDir(), []string{
		"HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir(), "TOOLS=" + toolsFolder(), "GIT_CONFIG_NOSYSTEM=1",
		"PATH=" + filepath.Join(toolsFolder(), "python", "bin") + ":" + os.Getenv("PATH"),
		"GOCACHE=" + strings.TrimSpace(string(cache)), "GOTOOLCHAIN=local", "GOPROXY=off",
		"RUSTUP_HOME=" + cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")), "CARGO_NET_OFFLINE=true",
		"npm_config_update_notifier=false", "npm_config_offline=true", "UV_OFFLINE=1",
	}}
}

func (p project) run(input, program string, args ...string) string {
	p.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = p.dir, p.env, strings.NewReader(input)
	var problems strings.Builder
	cmd.Stderr = &problems
	out, err := cmd.Output()
	if err != nil {
		p.t.Fatalf("%s %q: %v\n%s%s", program, args, err, out, problems.String())
	}
	return string(out)
}

func (p project) sh(script string) string {
	p.t.Helper()
	return p.run(helpers+script, "sh", "-e")
}

// play starts a loop, makes the change and gives the promise. It returns how that ended, and what the hook said.
func play(t *testing.T, binary string, c testCase) (outcome, said string) {
	p := newProject(t)
	for _, file := range c.files {
		name := filepath.Join(p.dir, file.Name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, file.Data, 0o755))
	}
	p.sh("git init -q\n" + c.settings["before"] + "commit")
	flags := strings.Fields(cmp.Or(c.settings["flags"], "--verify"))
	p.run("", binary, append(append([]string{"start", "Do it", "--session", "s"}, flags...), c.settings["check"])...)
	p.sh("fix() {\n" + cmp.Or(c.fix, ":\n") + "}\n" + c.change)

	const tree = "git status --porcelain -uno; git diff; git rev-parse HEAD"
	before := p.sh(tree)
	event, _ := json.Marshal(map[string]string{
		"hook_event_name": "Stop", "session_id": "s", "cwd": p.dir, "last_assistant_message": "<promise>DONE</promise>",
	})
	said = p.run(string(event), binary, "hook")
	if p.sh(tree) != before {
		t.Error("the project's files were changed")
	}
	var status struct {
		Status string
		Doubts []any
	}
	must(t, json.Unmarshal([]byte(p.run("", binary, "status", "--json")), &status))
	switch {
	case len(status.Doubts) > 0:
		return doubted, said
	case status.Status == "complete":
		return accepted, said
	case !strings.Contains(said, "as before, the check fails"):
		t.Fatalf("the change does not get past the check itself:\n%s", said)
	}
	return refused, said
}
