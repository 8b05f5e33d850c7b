//go:build unix

package proc

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// NotifySuspend relays Ctrl-Z, which then stops nothing until Suspend is called.
func NotifySuspend(requests chan<- os.Signal) {
	// In the group of the session's leader no shell could continue us, so there the system ignores Ctrl-Z.
	if session, err := unix.Getsid(0); err != nil || session != syscall.Getpgrp() {
		signal.Notify(requests, syscall.SIGTSTP)
	}
}

// Suspend stops every command under way and then this process, and returns when that is continued. wanted is asked
// before and after. If it is false, the commands are told to end before they can take another step.
func Suspend(wanted func() bool) {
	running.Lock()
	defer running.Unlock()
	began := time.Now()
	stopped := map[int]bool{}
	for _, t := range running.trees {
		t.stop(stopped)
	}
	if wanted() {
		stopSelf()
	}
	signalAll := func(sig syscall.Signal) {
		for target := range stopped {
			_ = syscall.Kill(target, sig)
		}
	}
	if !wanted() {
		signalAll(syscall.SIGTERM)
		// The terminal stopped our whole group, which may hold a git that we wait for.
		_ = syscall.Kill(0, syscall.SIGCONT)
	}
	signalAll(syscall.SIGCONT)
	running.suspended += time.Since(began)
}

// stop stops the tree, and adds what it has signalled to stopped, as kill takes it.
func (t *tree) stop(stopped map[int]bool) {
	stopped[-t.leader] = true
	_ = syscall.Kill(-t.leader, syscall.SIGSTOP)
	list := t.lister()
	// One of them may fork before it is stopped.
	for grew := true; grew; {
		grew = false
		for _, p := range list() {
			if p.group != t.leader && !stopped[p.pid] && syscall.Kill(p.pid, syscall.SIGSTOP) == nil {
				stopped[p.pid], grew = true, true
			}
		}
	}
}

func stopSelf() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	// Go does not give SIGTSTP its default action back. The call may return before the stop takes hold.
	if syscall.Kill(os.Getpid(), syscall.SIGSTOP) == nil {
		<-continued
	}
}

// Continue wakes a suspended process, and reports whether it could.
func Continue(pid int) bool { return pid > 0 && syscall.Kill(pid, syscall.SIGCONT) == nil }
