//go:build faults && linux

package faults

import (
	"fmt"
	"os"
	"regexp"
	"testing"
	"time"
)

const year = 365 * 24 * time.Hour

// jump makes the clock seem to have moved, by moving every stored time and file time the other way.
func (p *project) jump(by time.Duration, files ...string) {
	times := regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)
	for _, name := range files {
		p.write(name, times.ReplaceAllStringFunc(p.read(name), func(text string) string {
			at, err := time.Parse(time.RFC3339Nano, text)
			must(p.t, err)
			return at.Add(-by).Format(time.RFC3339Nano)
		}))
		must(p.t, os.Chtimes(p.at(name), time.Time{}, time.Now().Add(-by)))
	}
}

func TestAClockThatJumps(t *testing.T) {
	for _, by := range []time.Duration{-30 * year, -2 * time.Hour, 2 * time.Hour, 30 * year} {
		t.Run(fmt.Sprint("by ", by, ", a loop keeps its count"), func(t *testing.T) {
			p := newProject(t)
			p.start()
			p.continuesTo(2)
			p.jump(by, statePath, p.pinPath())
			p.continuesTo(3)
			p.released(p.stop(promise), "complete")
			if v := p.stands("complete", 3); v.Used.Seconds < 0 || v.Used.Seconds > (max(by, 0)+time.Hour).Seconds() {
				t.Fatalf("the loop took %v seconds", v.Used.Seconds)
			}
		})
		t.Run(fmt.Sprint("by ", by, ", a pause costs no time"), func(t *testing.T) {
			p := newProject(t)
			p.start("--max-time=1h")
			p.run("pause")
			p.jump(by, statePath, p.pinPath())
			p.run("resume")
			p.continuesTo(2)
		})
	}
	t.Run("back, the time budget still runs out", func(t *testing.T) {
		p := newProject(t)
		p.start("--max-time=1h")
		p.jump(-year, statePath, p.pinPath())
		p.continuesTo(2)
		p.jump(2*time.Hour, statePath, p.pinPath())
		p.released(p.stop("Still at work."), "time budget")
		p.stands("budget_stop", 2)
	})
	t.Run("back, the token budget still runs out", func(t *testing.T) {
		p := newProject(t)
		p.transcript = p.home + "/transcript.jsonl"
		p.write(p.transcript, "")
		p.start("--max-tokens=150")
		p.write(p.transcript, assistantLine(1, "One.", time.Now().Add(time.Second)))
		p.continuesTo(2)
		p.write(p.transcript, p.read(p.transcript)+assistantLine(2, "Two.", time.Now().Add(-year)))
		p.released(p.stop("Two."), "token budget")
	})
	t.Run("back, a hand-written loop starts", func(t *testing.T) {
		p := newProject(t)
		p.write(statePath, sixFields)
		p.jump(-year, statePath)
		p.continuesTo(2)
	})
	t.Run("forward, a hand-written loop is offered", func(t *testing.T) {
		p := newProject(t)
		p.write(statePath, sixFields)
		p.jump(30*year, statePath)
		p.released(p.stop("Still at work."), "--resume")
		p.run("resume")
		p.continuesTo(2)
	})
}
