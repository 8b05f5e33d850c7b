//go:build faults && linux

package faults

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const racers = 64

// lap is one command of a race.
type lap struct {
	role, session string
	began, ended  time.Time
	result
}

// race deals the roles out to the racers, which all run theirs several times over, at once.
func (p *project) race(laps int, roles ...string) []lap {
	var mutex sync.Mutex
	var done []lap
	var group sync.WaitGroup
	gate, dice := make(chan struct{}), random(p.t)
	for racer := range racers {
		role, session, delay := roles[racer%len(roles)], "session-"+strconv.Itoa(racer), time.Duration(dice.Int64N(int64(20*time.Millisecond)))
		if role == "stop" {
			session = owner
		}
		group.Go(func() {
			<-gate
			time.Sleep(delay)
			for range laps {
				l := lap{role: role, session: session, began: time.Now()}
				cmd := p.racer(role, session)
				// With so many at once, a second may pass before their output is read.
				cmd.WaitDelay = hangGuard
				l.result = launch(cmd)()
				l.ended = time.Now()
				mutex.Lock()
				done = append(done, l)
				mutex.Unlock()
			}
		})
	}
	close(gate)
	group.Wait()
	return done
}

func (p *project) racer(role, session string) *exec.Cmd {
	switch role {
	case "stop", "stranger":
		return p.hook(session, "Still at work.")
	case "start":
		return p.command(binary, startArgs(session)...)
	case "status":
		return p.command(binary, "status", "--json")
	}
	return p.command(binary, role)
}

// passesSent wants the continuations to number the passes from 2 with no gap or repeat, and returns how many there were.
func (p *project) passesSent(laps []lap, session string) int {
	p.t.Helper()
	var sent []int
	for _, l := range laps {
		if l.role != "stop" && l.role != "stranger" || !p.answer(l.result).continues() {
			continue
		}
		var pass int
		_, err := fmt.Sscanf(p.answer(l.result).Reason, "[ralph-loop] Pass %d", &pass)
		must(p.t, err)
		if l.session != session {
			p.t.Fatalf("%s was sent on in a loop of %s", l.session, session)
		}
		sent = append(sent, pass)
	}
	slices.Sort(sent)
	for i, pass := range sent {
		if pass != i+2 {
			p.t.Fatalf("a pass was lost or sent twice: %v", sent)
		}
	}
	return len(sent)
}

func rounds(t *testing.T, short, full int, round func(*project)) {
	for i := range sized(short, full) {
		t.Run(strconv.Itoa(i), func(t *testing.T) { round(newProject(t)) })
	}
}

func TestRacingStopsCountEachPassOnce(t *testing.T) {
	rounds(t, 1, 5, func(p *project) {
		p.start()
		laps := p.race(sized(4, 10), "stop", "stop", "stop", "stop", "stranger", "start", "status", "status")
		passes := p.passesSent(laps, owner)
		if p.stands("running", passes); passes == 0 {
			p.t.Fatal("no stop was counted")
		}
		for _, l := range laps {
			switch l.role {
			case "start":
				p.refused(l.result, "already running")
			case "status":
				if v := p.view(l.result); v.Status != "running" || v.SessionID != owner || v.Iteration > passes {
					p.t.Fatalf("status saw %+v", v)
				}
			}
		}
	})
}

func TestRacingStopsRunEachCheckOnce(t *testing.T) {
	rounds(t, 1, 3, func(p *project) {
		p.start("--until", `echo ran >> "$HOME/runs"; false`)
		passes := p.passesSent(p.race(2, "stop", "status"), owner)
		p.stands("running", passes)
		if runs := strings.Count(p.read(p.home+"/runs"), "\n"); runs != passes {
			p.t.Fatalf("the check ran %d times in %d passes", runs, passes)
		}
	})
}

func TestRacingSessionsGiveOneOwner(t *testing.T) {
	rounds(t, 2, 15, func(p *project) {
		p.write(statePath, sixFields)
		laps := p.race(2, "stranger")
		p.stands("running", 2)
		if passes := p.passesSent(laps, p.status().SessionID); passes != 2 {
			p.t.Fatalf("the owner stopped twice, and was sent on %d times", passes)
		}
	})
}

func TestRacingStartsGiveOneLoop(t *testing.T) {
	rounds(t, 2, 15, func(p *project) {
		var winners []string
		for _, l := range p.race(1, "start", "status") {
			switch {
			case l.role == "status":
				if v := p.view(l.result); v.Status != "none" && v.Status != "running" {
					p.t.Fatalf("status saw %+v", v)
				}
			case l.exit == 0:
				winners = append(winners, l.session)
			default:
				p.refused(l.result, "already running")
			}
		}
		if v := p.stands("running", 0); !slices.Equal(winners, []string{v.SessionID}) {
			p.t.Fatalf("%v started a loop, and %s owns it", winners, v.SessionID)
		}
	})
}

func TestACancelAlwaysWins(t *testing.T) {
	rounds(t, 3, 25, func(p *project) {
		p.start()
		id := p.status().ID
		roles := slices.Concat(slices.Repeat([]string{"stop"}, 11), []string{"status", "status", "start", "start", "cancel"})
		laps := p.race(3, roles...)
		cancelled := time.Now()
		for _, l := range laps {
			if l.role == "cancel" && p.succeeded(l.result) != "" && l.ended.Before(cancelled) {
				cancelled = l.ended
			}
		}
		for _, l := range laps {
			if !l.began.After(cancelled) {
				continue
			}
			if l.role == "stop" && p.answer(l.result).continues() {
				p.t.Fatalf("a stop that began after the cancel went on: %v", l.result)
			}
			if l.role == "status" && p.view(l.result).ID == id && p.view(l.result).Status != "cancelled" {
				p.t.Fatalf("status saw %v after the cancel", l.result)
			}
		}
		p.journalHas(id, p.passesSent(laps, owner))
		if list := p.run("report", "--list"); !strings.Contains(list, id+"  cancelled") || strings.Count(list, "running") > 1 {
			p.t.Fatalf("the loops are:\n%s", list)
		}
	})
}
