package loop

import (
	"testing"
	"time"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// near builds a nearby loop from its owner and a few traits. It is running, on record, and was written a minute ago.
func near(id, owner string, traits ...func(*Nearby)) Nearby {
	n := Nearby{State: State{ID: id, Status: Running, Owner: Owner{Session: owner}}, File: FileFacts{Active: true}}
	n.State.Found.Written = noon.Add(-time.Minute)
	for _, trait := range traits {
		trait(&n)
	}
	return n
}

func isPinned(n *Nearby)  { n.State.Pinned = true }
func isFile(n *Nearby)    { n.State.Found.Fresh = true }
func isCloned(n *Nearby)  { n.File.Cloned = true }
func isReused(n *Nearby)  { n.File.Reused = true }
func isTold(n *Nearby)    { n.Told = true }
func isRun(n *Nearby)     { n.State.Owner.Runner = true }
func isEnded(n *Nearby)   { n.State.Status, n.File.Active = Complete, false }
func isOld(n *Nearby)     { n.State.Found.Written = noon.Add(-2 * time.Hour) }
func isBroken(n *Nearby)  { *n = Nearby{State: State{Status: None}, Unreadable: true} }
func isDeleted(n *Nearby) { n.State.Status, n.State.Found.Deleted = Cancelled, true }
func inTurnOne(n *Nearby) { n.State.Owner.Turn = "t1" }
func isEngaged(n *Nearby) { n.State.Owner.Engaged = true }
func hasAQueue(n *Nearby) { n.State.Terms.Queue = &QueueSource{} }
func lostItsPin(n *Nearby) {
	n.State.Pinned, n.State.Found.Unpinned = true, true
	n.State = n.State.StoppedUnseen(Paused, Untrusted, "lost")
}

func under(owner string) func(*Nearby) {
	return func(n *Nearby) { n.State = n.State.OverwrittenBy(near("new", owner, isFile).State) }
}

func TestWhose(t *testing.T) {
	me := Asker{Session: "me", Turn: "t1", Now: noon}
	later := Asker{Session: "me", Turn: "t2", Now: noon}
	sinceMorning := Asker{Session: "me", Began: noon.Add(-5 * time.Hour), Now: noon}
	terminal, myCommand := Asker{Command: true, Now: noon}, Asker{Session: "me", Command: true, Now: noon}
	for _, c := range []struct {
		name   string
		asker  Asker
		nearby []Nearby
		loop   string
		role   AskerRole
	}{
		{"no loop", me, nil, "", Stranger},
		{"my own", me, []Nearby{near("a", "me")}, "a", Driver},
		{"my own, ended", me, []Nearby{near("a", "me", isEnded)}, "a", Onlooker},
		{"another session's", me, []Nearby{near("a", "you")}, "a", Onlooker},
		{"a run's", me, []Nearby{near("a", "", isRun)}, "a", Onlooker},
		{"a run's, for an event with no session", Asker{Now: noon}, []Nearby{near("a", "", isRun)}, "a", Onlooker},
		{"nobody's", me, []Nearby{near("a", "")}, "a", Claimant},
		{"nobody's for hours", me, []Nearby{near("a", "", isOld)}, "a", Invited},
		{"nobody's for hours of my session", sinceMorning, []Nearby{near("a", "", isOld)}, "a", Claimant},
		{"a file that names me", me, []Nearby{near("a", "me", isFile, isOld)}, "a", Claimant},
		{"a file that names another", me, []Nearby{near("a", "you", isFile)}, "a", Stranger},
		{"a file that is not active", me, []Nearby{near("a", "", isFile, isEnded)}, "a", Stranger},
		{"a file from a clone", me, []Nearby{near("a", "me", isFile, isCloned)}, "a", Invited},
		{"the same, once I know", me, []Nearby{near("a", "me", isFile, isCloned, isTold)}, "a", Stranger},
		{"a committed file that has run before", me, []Nearby{near("a", "", isFile, isReused)}, "a", Invited},
		{"one whose pin is lost", me, []Nearby{near("a", "me", lostItsPin)}, "a", Invited},

		{"written over my pinned one", me, []Nearby{near("a", "me", isPinned, under("me"))}, "a", Driver},
		{"written over another's pinned one", me, []Nearby{near("a", "you", isPinned, under("me"))}, "a", Onlooker},
		{"written over another's plain one", me, []Nearby{near("a", "you", under(""))}, "new", Claimant},
		{"written after my ending, in that turn", me, []Nearby{near("a", "me", inTurnOne, isEnded, under("me"))}, "a", Onlooker},
		{"the same, in a later turn", later, []Nearby{near("a", "me", inTurnOne, isEnded, under("me"))}, "new", Claimant},

		{"my pinned one beats my nearer file", me, []Nearby{near("in", "me", isFile), near("out", "me", isPinned)}, "out", Driver},
		{"my running one beats my nearer ended one", me, []Nearby{near("in", "me", isEnded), near("out", "me")}, "out", Driver},
		{"mine beats a nearer broken file", me, []Nearby{near("", "", isBroken), near("out", "me")}, "out", Driver},
		{"a broken file beats another's", me, []Nearby{near("in", "you"), near("", "", isBroken)}, "", Stranger},
		{"nobody's beats another's", me, []Nearby{near("in", "you"), near("out", "")}, "out", Claimant},
		{"of two alike, the nearer", me, []Nearby{near("in", "me"), near("out", "me")}, "in", Driver},
		{"my command means the loop that my stops do", myCommand, []Nearby{near("in", "me", isFile), near("out", "me", isPinned)}, "out", Driver},
		{"and my stopped one before nobody's", myCommand, []Nearby{near("in", "", isFile), near("out", "me", isEnded)}, "out", Onlooker},
		{"a terminal means the nearest", terminal, []Nearby{near("in", "you", isEnded), near("out", "")}, "in", Onlooker},
		{"but not one that is long deleted", terminal, []Nearby{near("in", "", isDeleted), near("out", "you")}, "out", Onlooker},
	} {
		if got := Whose(c.asker, c.nearby...); got.Loop.ID != c.loop || got.Role != c.role {
			t.Errorf("%s: the loop %q in role %d, want %q in role %d", c.name, got.Loop.ID, got.Role, c.loop, c.role)
		}
	}
}

func TestFirstPass(t *testing.T) {
	me := Asker{Session: "me", Turn: "t1", Now: noon}
	for _, c := range []struct {
		name           string
		loop           Nearby
		activity       Activity
		record, atWork bool
	}{
		{"a tool call beside a new file", near("a", "", isFile), CallingATool, true, true},
		{"one beside a cloned file", near("a", "", isFile, isCloned), CallingATool, false, false},
		{"one beside another's loop", near("a", "you"), CallingATool, false, false},
		{"one in a loop that is known to be at work", near("a", "me", isEngaged, inTurnOne), CallingATool, false, true},
		{"one that shows the turn for the first time", near("a", "me", isEngaged), CallingATool, true, true},
		{"Esc after I wrote the file", near("a", "me", isFile), LosingItsTurn, true, true},
		{"Esc beside a file that anyone may have written", near("a", "", isFile), LosingItsTurn, false, false},
		{"a prompt before a plan is read", near("a", "", isFile, hasAQueue), Prompting, true, false},
		{"a prompt with no plan", near("a", "", isFile), Prompting, false, false},
	} {
		if record, atWork := Whose(me, c.loop).FirstPass(c.activity); record != c.record || atWork != c.atWork {
			t.Errorf("%s: record %v, at work %v", c.name, record, atWork)
		}
	}
}
