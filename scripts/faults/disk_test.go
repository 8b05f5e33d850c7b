//go:build faults && linux

package faults

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const namespaceVariable = "FAULTS_IN_NAMESPACE"

// inNamespace reports whether the test may mount. If not, it has run the test again in a mount
// namespace of its own, which nothing else on the machine can see.
func inNamespace(t *testing.T) bool {
	if os.Getenv(namespaceVariable) != "" {
		if err := syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""); err != nil {
			t.Skip("cannot make the mounts private:", err)
		}
		return true
	}
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$", "-test.short="+strconv.FormatBool(testing.Short()))
	cmd.Env = append(os.Environ(), namespaceVariable+"=1", binaryVariable+"="+binary)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	switch out, err := cmd.CombinedOutput(); {
	case cmd.Process == nil:
		t.Skip("cannot make a mount namespace:", err)
	case err != nil:
		t.Fatalf("%v\n%s", err, out)
	case strings.Contains(string(out), "--- SKIP"):
		t.Skipf("%s", out)
	}
	return false
}

func mountSmallDisk(t *testing.T, folder string) {
	if err := syscall.Mount("tmpfs", folder, "tmpfs", 0, "size=1m"); err != nil {
		t.Skip("cannot mount a tmpfs:", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(folder, syscall.MNT_DETACH) })
}

// fill uses up a disk but for some pages, and returns the function that frees it.
func fill(t *testing.T, folder string, pagesLeft int) (free func()) {
	ballast := filepath.Join(folder, ".env.ballast")
	if err := os.WriteFile(ballast, make([]byte, 2<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatal("the disk did not fill up:", err)
	}
	info, err := os.Stat(ballast)
	must(t, err)
	must(t, os.Truncate(ballast, info.Size()-int64(pagesLeft*os.Getpagesize())))
	return func() { must(t, os.Remove(ballast)) }
}

// untilRefused ends passes until one cannot be recorded, and returns how many were.
func (p *project) untilRefused(passes int) int {
	p.t.Helper()
	for ; passes < 500; passes++ {
		if a := p.stop("Still at work."); !a.continues() {
			p.released(a, "no space left")
			return passes
		}
	}
	p.t.Fatal("the loop goes on, although the disk is full")
	return 0
}

func TestAFullDisk(t *testing.T) {
	if !inNamespace(t) {
		return
	}
	for _, full := range []string{"project", "home"} {
		// Each amount of room makes another write the first to fail.
		for pagesLeft := range sized(3, 6) {
			t.Run(full+" with "+strconv.Itoa(pagesLeft)+" pages", func(t *testing.T) {
				p := newProject(t)
				folder := map[string]string{"project": p.dir, "home": p.home}[full]
				mountSmallDisk(t, folder)
				p.start()
				p.continuesTo(2)
				free := fill(t, folder, pagesLeft)
				passes := p.untilRefused(1)
				p.stands("running", passes)
				free()
				p.continuesTo(passes + 2)

				free = fill(t, folder, 0)
				passes = p.untilRefused(passes + 1)
				p.run("cancel")
				free()
				p.stands("cancelled", passes)
				p.released(p.stop("Still at work."), "cancelled")
			})
		}
	}
	t.Run("a promise is no success until it is recorded", func(t *testing.T) {
		p := newProject(t)
		mountSmallDisk(t, p.dir)
		p.commit("README", "A kettle.")
		p.start()
		free := fill(t, p.dir, 0)
		p.released(p.stop(promise), "no space left")
		p.stands("running", 0)
		free()
		p.released(p.stop(promise), "complete")
	})
	t.Run("start", func(t *testing.T) {
		p := newProject(t)
		mountSmallDisk(t, p.dir)
		free := fill(t, p.dir, 0)
		p.refused(p.try(startArgs(owner)...), "no space left")
		free()
		p.start()
		p.continuesTo(2)
	})
	t.Run("rollback", func(t *testing.T) {
		p := newProject(t)
		mountSmallDisk(t, p.dir)
		p.commit("README", "A kettle.")
		p.start("--verify", "true")
		p.write("README", "A teapot.")
		free := fill(t, p.dir, 0)
		if r := p.try("rollback", "0"); r.exit != 1 || p.read("README") != "A teapot." {
			t.Fatalf("work that could not be saved was touched: %v", r)
		}
		free()
		if p.run("rollback", "0"); p.read("README") != "A kettle." {
			t.Fatal("the file was not restored")
		}
	})
	t.Run("install", func(t *testing.T) {
		p := newProject(t)
		mountSmallDisk(t, p.home)
		p.write(p.home+"/.gemini/settings.json", `{"theme": "mine"}`)
		before := filesIn(t, p.home)
		p.refused(p.try("install", "--host", "gemini"), "no space left")
		p.run("uninstall")
		p.sameFiles(p.home, before)
	})
}

func TestAFullDiskLeavesNothingInTheWay(t *testing.T) {
	if !inNamespace(t) {
		return
	}
	for _, c := range []struct{ full, flag string }{
		{"project", "--branch=kettle"}, {"project", "--worktree"}, {"home", "--worktree"},
	} {
		// Each amount of room makes another write the first to fail.
		for pagesLeft := 0; pagesLeft < 48; pagesLeft += sized(16, 2) {
			t.Run(c.flag+", "+c.full+" with "+strconv.Itoa(pagesLeft)+" pages", func(t *testing.T) {
				p := newProject(t)
				folder := map[string]string{"project": p.dir, "home": p.home}[c.full]
				mountSmallDisk(t, folder)
				p.commit("README", "A kettle.")
				run := []string{"run", "Task", c.flag, "--verify", "grep lid README",
					"--agent-cmd", "echo lid >>README; echo '" + promise + "'"}
				free := fill(t, folder, pagesLeft)
				first := p.try(run...)
				if pagesLeft == 0 && first.exit == 0 {
					t.Fatal("it ran on a full disk:", first)
				}
				if free(); first.exit != 0 && p.try("run", "--resume").exit != 0 {
					t.Log(first)
					p.run(run...)
				}
				p.git("fsck", "--no-dangling")
			})
		}
	}
}

func TestAReadOnlyDisk(t *testing.T) {
	if !inNamespace(t) {
		return
	}
	p := newProject(t)
	mountSmallDisk(t, p.dir)
	p.survivesReadOnly("read-only file system", func(readOnly bool) {
		flags := uintptr(syscall.MS_REMOUNT)
		if readOnly {
			flags |= syscall.MS_RDONLY
		}
		must(t, syscall.Mount("tmpfs", p.dir, "tmpfs", flags, ""))
	})
}

func TestAReadOnlyFolder(t *testing.T) {
	p := newProject(t)
	if os.Getuid() == 0 {
		// Modes do not bind root, so the binary runs as nobody.
		const nobody = 65534
		p.user = &syscall.Credential{Uid: nobody, Gid: nobody}
		err := errors.Join(os.Chmod(filepath.Dir(p.dir), 0o755), os.Chown(p.dir, nobody, nobody), os.Chown(p.home, nobody, nobody))
		if r := p.try("version"); err != nil || r.exit != 0 {
			t.Skip("cannot run as another user:", err, r)
		}
	}
	p.survivesReadOnly("permission denied", func(readOnly bool) {
		must(t, os.Chmod(p.at(".loophaus"), map[bool]os.FileMode{true: 0o555, false: 0o755}[readOnly]))
	})
}

func (p *project) survivesReadOnly(cause string, setReadOnly func(bool)) {
	p.start()
	p.continuesTo(2)
	before := p.read(statePath)
	setReadOnly(true)
	p.released(p.stop("Still at work."), cause)
	p.released(p.stop(promise), cause)
	p.refused(p.try(startArgs(owner, "--replace")...), cause)
	if p.stands("running", 1); p.read(statePath) != before {
		p.t.Fatal("the state file has changed")
	}
	setReadOnly(false)
	p.continuesTo(3)

	setReadOnly(true)
	p.run("cancel")
	setReadOnly(false)
	p.stands("cancelled", 2)
	p.released(p.stop("Still at work."), "cancelled")
}
