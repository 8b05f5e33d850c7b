package agent

import (
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/reply"
)

const (
	// exitTime is how long a host that has answered gets to exit by itself, or to start another turn.
	exitTime = 3 * time.Second
	// longestLinger is how long it may stay for a command that the agent waits for.
	longestLinger = loop.DefaultCheckTimeout
)

// linger is the time that a host stays after its answer, as Claude Code does while a background command runs.
type linger struct {
	lasted time.Duration
	// wait is set once the agent is known to wait, and announced means that it said so.
	wait      *host.Failure
	announced bool
}

// lingers follows a host that has answered, and reports whether it may stay. Ending it ends its background commands.
func (r *running) lingers(step time.Duration) bool {
	l := &r.linger
	l.lasted += step
	if l.wait == nil && (l.lasted >= exitTime || r.idle()) {
		l.announced = reply.SaysItWaits(r.Message)
		if !r.waits() {
			return false
		}
		detail := strings.TrimPrefix(loop.NameCommands(r.Background)+", ", ", ")
		l.wait = host.NewFailure(host.Awaited, detail+"for up to "+loop.ShortDuration(longestLinger))
		r.show()
	}
	return l.lasted < longestLinger && !r.overtime() && (l.announced || !r.idle())
}

// waits tells an agent that waits for a test from one that has left a dev server behind.
func (r *running) waits() bool {
	if r.Failure != nil || claims(r.Message, r.linger.announced) {
		return false
	}
	return r.linger.announced || len(r.Background) > 0 && !TouchedSince(r.Dir, r.began)
}

// claims reports whether a message declares anything. Which promise is the right one is for the judgement to say.
func claims(message string, saysItWaits bool) bool {
	var terms loop.Terms
	if at := strings.LastIndex(message, "<promise>"); at >= 0 {
		terms.Promise, _, _ = strings.Cut(message[at+len("<promise>"):], "</promise>")
	}
	return reply.Read(message, terms).Claims(saysItWaits)
}

// TouchedSince reports whether anything in a folder has been written, added or removed since a time.
func TouchedSince(folder string, since time.Time) (touched bool) {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if entry.IsDir() && (entry.Name() == ".git" || entry.Name() == ".loophaus") {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && info.ModTime().After(since) && !info.ModTime().After(time.Now()) {
			touched = true
			return fs.SkipAll
		}
		return nil
	})
	return touched
}
