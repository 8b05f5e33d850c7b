//go:build faults && linux

package faults

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

// hold takes one of the loop's locks as a process would that is stuck.
func (p *project) hold(name string) (release func()) {
	lock, err := os.OpenFile(p.at(".loophaus/"+name), os.O_RDWR|os.O_CREATE, 0o644)
	must(p.t, err)
	must(p.t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	return func() { _ = lock.Close() }
}

func TestAStuckLockHolder(t *testing.T) {
	t.Parallel()
	t.Run("releases the agent and loses nothing", func(t *testing.T) {
		p := newProject(t)
		p.start()
		release := p.hold("ralph.lock")
		replace := launch(p.command(binary, startArgs(owner, "--replace")...))
		p.released(p.stop("Still at work."), "ralph.lock")
		p.refused(replace(), "ralph.lock")
		p.stands("running", 0)
		release()
		p.continuesTo(2)
	})
	t.Run("of the checks' lock", func(t *testing.T) {
		p := newProject(t)
		p.start("--verify", "true", "--verify-timeout=1s")
		release := p.hold("ralph-pass.lock")
		p.released(p.stop(promise), "ralph-pass.lock")
		p.stands("running", 0)
		release()
		p.continuesTo(2)
	})
}

func TestAStuckLockHolderCannotPreventACancel(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.start()
	p.continuesTo(2)
	release := p.hold("ralph.lock")
	p.run("cancel")
	p.stands("cancelled", 1)
	release()
	p.released(p.stop("Still at work."), "cancelled")
}

// stopWithOpenStdin sends text, and leaves the pipe open until the hook has ended.
func (p *project) stopWithOpenStdin(text string) answer {
	read, write, err := os.Pipe()
	must(p.t, err)
	defer func() { _, _ = read.Close(), write.Close() }()
	hook := p.command(binary, "hook")
	hook.Stdin = read
	wait := launch(hook)
	_, err = write.WriteString(text)
	must(p.t, err)
	return p.answer(wait())
}

func TestStdinThatNeverCloses(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.start()
	event := p.event(owner, "Still at work.")
	p.released(p.stopWithOpenStdin(event[:len(event)/2]), "stdin stayed open")
	if a := p.stopWithOpenStdin(event + "\n"); !a.continues() {
		t.Fatalf("a whole event was not answered: %+v", a)
	}
	p.stands("running", 1)
}

func TestBrokenStdin(t *testing.T) {
	p := newProject(t)
	p.start()
	event := p.event(owner, promise)
	for text, cause := range map[string]string{
		"": "empty", event[:len(event)-1]: "not valid JSON", "[" + event + "]": "not an object", "\x00\xff\xfe": "not valid JSON",
	} {
		hook := p.command(binary, "hook")
		hook.Stdin = strings.NewReader(text)
		p.released(p.answer(launch(hook)()), cause)
	}
	p.stands("running", 0)
}
