//go:build unix

package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Alive reports whether a process with this id is running.
func Alive(pid int) bool {
	if pid <= 0 {
		return false
	}
	err := syscall.Kill(pid, 0)
	return (err == nil || errors.Is(err, syscall.EPERM)) && !isZombie(pid)
}

// process is one row of the system's table of running processes.
type process struct {
	pid, parent, group int
}

// tree is a started command and its descendants.
type tree struct {
	leader int
	// mark is an environment entry by which orphaned descendants are recognised.
	mark     string
	watchdog *exec.Cmd
	lifeline *os.File
}

// watchdogScript ends the tree when we die without doing so: only then does its second read return.
// If we die between starting the command and naming it, the mark alone finds it.
const watchdogScript = `read leader
read _
for signal in TERM KILL; do
	[ -z "$leader" ] || kill -s $signal -- -$leader
	for file in $(grep -ls "$mark" /proc/[0-9]*/environ); do
		file=${file#/proc/}
		kill -s $signal ${file%/*}
	done
	[ $signal = KILL ] || sleep 0.3
done`

func startTree(cmd *exec.Cmd) (*tree, error) {
	t := &tree{mark: fmt.Sprintf("RALPH_LOOP_TREE_%d_%d=1", os.Getpid(), time.Now().UnixNano())}
	cmd.Env = append(cmd.Environ(), t.mark)
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	// A session, not only a group: a password prompt then fails at once instead of stopping the command.
	cmd.SysProcAttr.Setsid, cmd.SysProcAttr.Setpgid = true, false
	t.startWatchdog()
	if err := cmd.Start(); err != nil {
		t.release()
		return nil, err
	}
	t.leader = cmd.Process.Pid
	if t.watchdog != nil {
		_, _ = fmt.Fprintln(t.lifeline, t.leader)
	}
	return t, nil
}

// startWatchdog may fail silently: a command without a watchdog is better than no command.
func (t *tree) startWatchdog() {
	read, write, err := os.Pipe()
	if err != nil {
		return
	}
	defer func() { _ = read.Close() }()
	watchdog := Shell("mark=" + t.mark + "\n" + watchdogScript)
	watchdog.Stdin, watchdog.Dir = read, "/"
	watchdog.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if watchdog.Start() != nil {
		_ = write.Close()
		return
	}
	t.watchdog, t.lifeline = watchdog, write
}

func (t *tree) release() {
	if t.watchdog != nil {
		_ = t.watchdog.Process.Kill()
		_ = t.watchdog.Wait()
		_ = t.lifeline.Close()
	}
}

// endStragglers ends what is left in the command's group. Daemons that left it, such as a build server, live on.
func (t *tree) endStragglers() {
	if syscall.Kill(-t.leader, 0) == nil {
		t.terminate(func() (members []process) {
			for _, p := range processes() {
				if p.group == t.leader {
					members = append(members, p)
				}
			}
			return members
		})
	}
}

// end ends the command and every descendant, whatever group it is in.
func (t *tree) end() { t.terminate(t.lister()) }

// lister returns a function that lists the command and its descendants, and remembers those that it has seen.
func (t *tree) lister() func() []process {
	known := map[int]bool{t.leader: true}
	return func() (members []process) {
		table := processes()
		for _, p := range table {
			if _, seen := known[p.pid]; !seen {
				known[p.pid] = hasMark(p.pid, t.mark)
			}
		}
		for grew := true; grew; {
			grew = false
			for _, p := range table {
				if !known[p.pid] && (known[p.parent] || known[p.group]) {
					known[p.pid], grew = true, true
				}
			}
		}
		for _, p := range table {
			if known[p.pid] {
				members = append(members, p)
			}
		}
		return members
	}
}

// terminate asks the listed processes to end, and kills those that are still listed after the grace period.
func (t *tree) terminate(list func() []process) {
	signal := func(members []process, sig syscall.Signal) {
		_ = syscall.Kill(-t.leader, sig)
		for _, p := range members {
			if p.group != t.leader {
				_ = syscall.Kill(p.pid, sig)
			}
		}
	}
	deadline := time.Now().Add(grace)
	members := list()
	signal(members, syscall.SIGTERM)
	for pause := time.Millisecond; len(members) > 0 && time.Now().Before(deadline); pause *= 2 {
		time.Sleep(min(pause, time.Until(deadline)))
		members = list()
	}
	signal(members, syscall.SIGKILL)
	if len(members) > 0 {
		// One of them may have forked since it was listed.
		signal(list(), syscall.SIGKILL)
	}
}
