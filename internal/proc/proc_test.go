//go:build unix

package proc

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if script := os.Getenv("PROC_TEST_SCRIPT"); script != "" {
		panic(Run(context.Background(), Shell(script)))
	}
	m.Run()
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

// sleeper is a shell command that writes its process id to the file "pid", and stays.
const sleeper = `sh -c 'echo $$ >pid; exec sleep 60'`

func awaitSleeper(t *testing.T, dir string) (pid int) {
	t.Helper()
	eventually(t, "the process id", func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, "pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	return pid
}

func forEachTree(t *testing.T, test func(t *testing.T, script string)) {
	for name, script := range map[string]string{
		"a child":          sleeper + "; true",
		"one that is deaf": "trap '' TERM; " + sleeper + " & wait",
		"another session":  "setsid " + sleeper + " & wait",
		"a daemon":         "(setsid " + sleeper + " &); sleep 60",
	} {
		t.Run(name, func(t *testing.T) {
			if strings.Contains(script, "setsid") && runtime.GOOS != "linux" {
				t.Skip("needs setsid and /proc")
			}
			t.Parallel()
			test(t, script)
		})
	}
}

func TestCancelEndsTheTree(t *testing.T) {
	forEachTree(t, func(t *testing.T, script string) {
		ctx, cancel := context.WithCancel(t.Context())
		cmd := Shell(script)
		cmd.Dir, cmd.Stdout = t.TempDir(), &bytes.Buffer{}
		ended := make(chan error)
		go func() { ended <- Run(ctx, cmd) }()
		pid := awaitSleeper(t, cmd.Dir)
		if !Alive(pid) {
			t.Error("a running process is not alive")
		}
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		eventually(t, "its end", func() bool { return !Alive(pid) })
	})
}

func TestOurDeathEndsTheTree(t *testing.T) {
	forEachTree(t, func(t *testing.T, script string) {
		self, _ := os.Executable()
		us := exec.Command(self)
		us.Dir, us.Env = t.TempDir(), append(os.Environ(), "PROC_TEST_SCRIPT="+script)
		if err := us.Start(); err != nil {
			t.Fatal(err)
		}
		pid := awaitSleeper(t, us.Dir)
		_ = us.Process.Kill()
		_ = us.Wait()
		eventually(t, "its end", func() bool { return !Alive(pid) })
	})
}

func TestStragglersDoNotHoldUs(t *testing.T) {
	for _, start := range []string{"", "setsid "} {
		if start != "" && runtime.GOOS != "linux" {
			continue
		}
		var out bytes.Buffer
		cmd := Shell(start + sleeper + " & until [ -s pid ]; do sleep 0.01; done; echo out; echo err >&2")
		cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &out, &out
		if err := Run(t.Context(), cmd); err != nil || out.String() != "out\nerr\n" {
			t.Errorf("got %q, %v", out.String(), err)
		}
		pid := awaitSleeper(t, cmd.Dir)
		if start != "" {
			if !Alive(pid) {
				t.Fatal("a daemon was ended, or waited for")
			}
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		eventually(t, "its end", func() bool { return !Alive(pid) })
	}
}

type slowWriter struct{ total int }

func (w *slowWriter) Write(p []byte) (int, error) {
	time.Sleep(2 * drainTime)
	w.total += len(p)
	return len(p), nil
}

func TestSlowWriterLosesNothing(t *testing.T) {
	var out slowWriter
	cmd := Shell("printf a; sleep 0.05; printf bc; exit 3")
	cmd.Stdout = &out
	if err := Run(t.Context(), cmd); err == nil || cmd.ProcessState.ExitCode() != 3 || out.total != 3 {
		t.Errorf("got %d bytes, %v", out.total, err)
	}
}

func BenchmarkRun(b *testing.B) {
	for name, run := range map[string]func(*exec.Cmd) error{
		"os/exec": (*exec.Cmd).Run,
		"proc":    func(cmd *exec.Cmd) error { return Run(b.Context(), cmd) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := run(Shell("true")); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
