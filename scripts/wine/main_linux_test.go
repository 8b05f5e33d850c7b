//go:build wine

// Package wine runs the Windows binary under Wine. This file sets Wine up, and has it run the package's other
// files, which are built for Windows. Its agents, checks and sh are small Go programs.
//
// Wine cannot show a real host, anything that uses git, Git Bash or PowerShell, the real cmd.exe's quoting, a console,
// NTFS, files held open by a virus scanner, junctions or very long paths.
package wine

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var (
	only = flag.String("only", ".", "the tests to run under Wine, as a pattern for -run")
	// By default, those with code or tests for Windows alone.
	packages = flag.String("packages", "./scripts/wine ./state ./internal/fork ./internal/criteria ./internal/disk ./internal/proc",
		"the packages whose tests run under Wine, from the repository's root")
)

func TestUnderWine(t *testing.T) {
	scratch := t.TempDir()
	wine := makePrefix(t, scratch)
	forWindows, overlay := []string{"GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0"}, writeOverlay(t, scratch)
	binary := filepath.Join(scratch, "prefix/drive_c/ralph-loop.exe")
	run(t, forWindows, "go", "build", overlay, "-o", binary, "./cmd/ralph-loop")

	// Wine cannot make these itself: a second drive, and on it two folders that differ only in case.
	for _, name := range []string{"twin", "TWIN"} {
		must(t, os.MkdirAll(filepath.Join(scratch, "drive_d", name), 0o755))
	}
	must(t, os.Symlink("../../drive_d", filepath.Join(scratch, "prefix/dosdevices/d:")))

	arguments := []string{"test", overlay, "-count=1", "-vet=off", "-tags=wine", "-timeout=5m", "-run", *only,
		"-exec", `"` + strings.Join(wine, `" "`) + `"`}
	if testing.Verbose() {
		arguments = append(arguments, "-v")
	}
	t.Log(run(t, forWindows, "go", append(arguments, strings.Fields(*packages)...)...))
}

// writeOverlay returns the flag that adds testdata/old_delete.go to a build.
func writeOverlay(t *testing.T, scratch string) string {
	added := filepath.Join(strings.TrimSpace(run(t, nil, "go", "env", "GOROOT")), "src/flag/old_delete.go")
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{added: "scripts/wine/testdata/old_delete.go"}})
	must(t, err)
	path := filepath.Join(scratch, "overlay.json")
	must(t, os.WriteFile(path, overlay, 0o644))
	return "-overlay=" + path
}

// makePrefix makes a Windows in scratch, and returns the words that run a program there.
func makePrefix(t *testing.T, scratch string) (wine []string) {
	prefix := filepath.Join(scratch, "prefix")
	env := []string{"env", "-i", "PATH=" + os.Getenv("PATH"), "HOME=" + scratch, "LANG=C.UTF-8",
		"WINEPREFIX=" + prefix, "WINEARCH=win64", "WINEDEBUG=-all", `TESTED_BINARY=C:\ralph-loop.exe`, "SCRATCH_DRIVE=D:",
		// Without this, Wine offers to download .NET and a browser.
		"WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe="}
	// Debian's Wine reserves no addresses ahead, so a start fails when a random heap covers one that Windows fixes.
	if exec.Command("setarch", "-R", "true").Run() == nil {
		env = append(env, "setarch", "-R")
	}
	with := func(words ...string) []string { return append(env[:len(env):len(env)], words...) }
	// Wine's services outlive the program that starts them, and would hold a pipe of ours open.
	detached := func(words ...string) error { return exec.Command("env", with(words...)[1:]...).Run() }

	must(t, os.Mkdir(prefix, 0o755))
	if err := detached("wineserver", "--persistent=600"); err != nil {
		t.Fatalf("cannot start wineserver: %v. Install the packages that .ci/run names", err)
	}
	t.Cleanup(func() {
		_ = detached("wineserver", "--kill")
		_ = detached("wineserver", "--wait")
	})
	must(t, detached("wine", "wineboot", "--init"))
	run(t, nil, "x86_64-w64-mingw32-gcc", "-shared", "scripts/wine/testdata/bcryptprimitives.c", "-ladvapi32",
		"-o", filepath.Join(prefix, "drive_c/windows/system32/bcryptprimitives.dll"))
	return with("wine")
}

// run runs a command at the repository's root, and returns its output.
func run(t *testing.T, env []string, program string, arguments ...string) string {
	t.Helper()
	cmd := exec.Command(program, arguments...)
	cmd.Dir, cmd.Env = "../..", append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
