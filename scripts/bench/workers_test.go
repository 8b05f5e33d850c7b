//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

// story is an item that takes a known time. Its id starts with that.
type story struct {
	ID        string   `json:"id"`
	DependsOn []string `json:"dependsOn,omitempty"`
	Passes    bool     `json:"passes"`
	seconds   float64
	after     int
}

// storiesOf makes sixteen items. after is the index of the one that an item waits for, or -1.
func storiesOf(kind string, unit float64) []story {
	stories := make([]story, 16)
	for i := range stories {
		s := story{seconds: unit, after: -1}
		switch {
		case kind == "uneven" && i%4 == 0:
			s.seconds = 2 * unit
		case kind == "uneven":
			s.seconds = unit / 4
		case kind == "dependent" && i >= 8:
			s.after, s.DependsOn = i-8, []string{stories[i-8].ID}
		case kind == "dependent":
			s.seconds = unit * float64(2+i%3) / 3
		}
		s.ID = fmt.Sprintf("%.2f-%d", s.seconds, i)
		stories[i] = s
	}
	return stories
}

// neverWaiting is the time that workers take if each starts the first ready item the moment that it is free.
func neverWaiting(stories []story, workers int) float64 {
	ends, now := map[int]float64{}, 0.0
	for len(ends) < len(stories) {
		var busy []float64
		for _, end := range ends {
			if end > now {
				busy = append(busy, end)
			}
		}
		for i, s := range stories {
			_, started := ends[i]
			end, met := ends[s.after]
			if !started && len(busy) < workers && (s.after < 0 || met && end <= now) {
				ends[i] = now + s.seconds
				busy = append(busy, ends[i])
			}
		}
		if now = slices.Min(busy); len(ends) == len(stories) {
			now = slices.Max(busy)
		}
	}
	return now
}

// unit is the time of an even item, in seconds.
const unit = 8.0

// speedOf runs some items, each of which keeps a worker busy for its seconds. It returns the speed as a percentage
// of that of workers that never wait.
func speedOf(b *testing.B, stories []story, workers int, flags ...string) float64 {
	const agent = `sleep "${RALPH_ITEM%-*}"; echo done >"$RALPH_ITEM"; echo "<done>$RALPH_ITEM</done>"`
	p := newRunProject(b)
	list, _ := json.Marshal(stories)
	if err := os.WriteFile(filepath.Join(p.root, "plan.json"), list, 0o644); err != nil {
		b.Fatal(err)
	}
	args := []string{"run", "--queue", "plan.json", "--agent-cmd", agent, "--parallel", strconv.Itoa(workers)}
	return 100 * neverWaiting(stories, workers) / p.time(b, p.binary, append(args, flags...)...).Seconds()
}

func reportSpeed(b *testing.B, ideal, percent, target float64) {
	b.ReportMetric(ideal, "ideal-s")
	b.ReportMetric(percent, "%-of-ideal")
	if percent < target {
		b.Errorf("it has %.0f%% of the speed of workers that never wait, and should have %.0f%%", percent, target)
	}
}

// BenchmarkWorkers compares --parallel with workers that never wait. A check that takes a tenth of an item's
// time is reported, and has no limit: one fan-in runs it on every merge.
func BenchmarkWorkers(b *testing.B) {
	for _, kind := range []string{"even", "uneven", "dependent"} {
		for _, workers := range []int{4, 8} {
			b.Run(fmt.Sprint(kind, "/", workers), func(b *testing.B) {
				stories, total := storiesOf(kind, unit), 0.0
				for _, s := range stories {
					total += s.seconds
				}
				check := fmt.Sprintf("sleep %.2f", total/float64(len(stories))/10)
				for b.Loop() {
					reportSpeed(b, neverWaiting(stories, workers), speedOf(b, stories, workers, "--verify", "true"), 90)
					b.ReportMetric(speedOf(b, stories, workers, "--verify", check), "%-with-check")
				}
			})
		}
	}
}

// BenchmarkWorkersWithAReviewer has a review take as long as its item. A worker that never waits has one after each.
func BenchmarkWorkersWithAReviewer(b *testing.B) {
	const workers = 4
	stories := storiesOf("even", unit)
	for i := range stories {
		stories[i].seconds += unit
	}
	reviewer := fmt.Sprintf(`cat >/dev/null; sleep %.0f; echo '{"verdict": "pass", "findings": []}'`, unit)
	for b.Loop() {
		percent := speedOf(b, stories, workers, "--verify", "true", "--review-cmd", reviewer)
		reportSpeed(b, neverWaiting(stories, workers), percent, 85)
	}
}
