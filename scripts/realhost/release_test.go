//go:build realhost

package realhost

import (
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"ralph-loop/internal/loop"
	"ralph-loop/plugin"
)

// TestRelease installs what is published, outside the checkout, and runs a loop from each form.
func TestRelease(t *testing.T) {
	t.Parallel()
	source := copyOfSource(t)
	dist := release(t, source)
	name := "ralph-loop_" + plugin.Version + "_linux_" + runtime.GOARCH

	t.Run("a build elsewhere is identical", func(t *testing.T) {
		outside(t, dist, "sha256sum", "--check", "--strict", "SHA256SUMS")
		elsewhere := t.TempDir()
		outside(t, source, "cp", "-R", ".", elsewhere)
		outside(t, dist, "diff", "-r", ".", release(t, elsewhere))
	})
	t.Run("archive, and an upgrade in mid-loop", func(t *testing.T) {
		r := bareRig(t)
		r.run("tar", "-xzf", filepath.Join(dist, name+".tar.gz"), "-C", r.home)
		upgradeInMidLoop(r, filepath.Join(r.home, name, "ralph-loop"))
	})
	t.Run("npm", func(t *testing.T) {
		r := bareRig(t)
		prefix := filepath.Join(r.home, "npm")
		r.run("npm", "install", "--global", "--offline", "--ignore-scripts", "--prefix", prefix, filepath.Join(dist, "ralph-loop-bin-"+plugin.Version+".tgz"))
		launcher := filepath.Join(prefix, "bin", "ralph-loop")
		if status := r.start(r.command(launcher, "--no-such-flag")).wait(); status != 2 {
			t.Errorf("the launcher exited %d on a usage error", status)
		}
		r.run(launcher, "install", "--host", "claude")
		r.must(os.RemoveAll(prefix)) // Hooks must not need the package.
		threePasses(r)
	})
	t.Run("marketplace", func(t *testing.T) { fromMarketplace(bareRig(t), source) })
}

func upgradeInMidLoop(r *rig, unpacked string) {
	r.run(unpacked, "install", "--host", "claude")
	r.run("claude", "plugin", "validate", "--strict", filepath.Join(r.home, ".claude", "skills", "ralph-loop"))
	r.run("ralph-loop", "doctor", "--host", "claude")
	// Bytes after its end make another build that behaves the same.
	newer := r.read(unpacked) + "a newer build"
	r.must(os.WriteFile(unpacked, []byte(newer), 0o755))

	second, gate := held(working())
	r.model.script(working(), second, promised())
	claude := r.start(r.command("claude", "-p", start("")))
	r.awaitTurns(2)
	r.run(unpacked, "install", "--host", "claude")
	if r.read(filepath.Join(r.home, ".local", "bin", "ralph-loop")) != newer {
		r.t.Error("the upgrade did not replace the binary")
	}
	gate.release()
	claude.wait()
	r.wantPass(3, 3, task)
	r.wantStatus(loop.Complete, 3)
}

func fromMarketplace(r *rig, source string) {
	r.run("claude", "plugin", "validate", "--strict", source)
	r.run("claude", "plugin", "validate", "--strict", filepath.Join(source, ".claude-plugin", "plugin.json"))
	r.run("sh", "-c", `cd "$0" && git init -q && git add -A && git commit -qm release && git clone -q --bare . ~/ralph-loop.git`, source)
	server := httptest.NewServer(&cgi.Handler{
		Path: filepath.Join(strings.TrimSpace(r.run("git", "--exec-path")), "git-http-backend"),
		Env:  []string{"GIT_PROJECT_ROOT=" + r.home, "GIT_HTTP_EXPORT_ALL=1"},
	})
	defer server.Close()
	r.run("claude", "plugin", "marketplace", "add", server.URL+"/ralph-loop.git")
	r.run("claude", "plugin", "install", "ralph-loop@ralph-loop")

	// With no binary and no working Go, it is silent until a loop is wanted, and then says what to run.
	goStub := filepath.Join(r.home, ".local", "bin", "go")
	r.write(goStub, "#!/bin/sh\nexit 1\n")
	chat := openClaude(r)
	if chat.say(question); strings.Contains(chat.shown(), "ralph-loop") {
		r.t.Errorf("an ordinary turn showed:\n%s", chat.shown())
	}
	chat.say(start(""))
	r.wantIn(chat.shown(), "its binary is missing", "build -o bin/ralph-loop ./cmd/ralph-loop")
	r.wantTurns(1)

	goEnv := strings.Split(outside(r.t, source, "go", "env", "GOROOT", "GOCACHE", "GOMODCACHE"), "\n")
	r.must(os.Remove(goStub))
	r.must(os.Symlink(filepath.Join(goEnv[0], "bin", "go"), goStub))
	r.env = append(r.env, "GOCACHE="+goEnv[1], "GOMODCACHE="+goEnv[2], "GOPROXY=off")
	r.model.script(step{Shell: "ralph-loop version > version"}, working(), working(), promised())
	openClaude(r).say(start(""))
	r.wantPass(5, 3, task)
	r.wantIn(r.read("version"), plugin.Version)
	built := filepath.Join(r.home, ".claude", "plugins", "cache", "ralph-loop", "ralph-loop", plugin.Version, "bin", "ralph-loop")
	r.wantIn(r.run(built, "doctor", "--host", "claude"), "continued a test loop")

	// An installed binary is found, and a stop that comes through both registrations counts once.
	r.run(built, "install", "--host", "claude")
	r.wantStatus(loop.Complete, 3)
	r.must(os.Remove(built))
	r.must(os.Remove(goStub))
	threePasses(r)
	if !r.exists(built) {
		r.t.Error("the plugin did not find the installed binary")
	}
}

func threePasses(r *rig) {
	r.t.Helper()
	before := len(r.model.turns())
	r.model.script(working(), working(), promised())
	openClaude(r).say(start(""))
	r.wantTurns(before + 3)
	r.wantPass(before+3, 3, task)
	r.wantStatus(loop.Complete, 3)
}

// bareRig has no ralph-loop on its PATH until one is installed.
func bareRig(t *testing.T) *rig {
	r := newRig(t)
	i := slices.IndexFunc(r.env, func(variable string) bool { return strings.HasPrefix(variable, "PATH=") })
	r.env[i] = strings.Replace(r.env[i], filepath.Dir(binary()), filepath.Join(r.home, ".local", "bin"), 1)
	return r
}

// copyOfSource copies what a clone would hold if everything were committed.
func copyOfSource(t *testing.T) string {
	dir := t.TempDir()
	outside(t, "../..", "sh", "-c", `git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$0"`, dir)
	return dir
}

func release(t *testing.T, source string) string {
	dist := t.TempDir()
	outside(t, source, "scripts/release.sh", "-o", dist, "linux/"+runtime.GOARCH)
	return dist
}

// outside runs a build tool with the developer's environment, not a rig's.
func outside(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, output)
	}
	return string(output)
}
