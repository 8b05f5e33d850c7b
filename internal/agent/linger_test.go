package agent

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"ralph-loop/internal/host"
)

func TestHowLongAHostMayStayAfterItsAnswer(t *testing.T) {
	const shell, subagent = `{"task_type":"local_bash"}`, `{"task_type":"local_agent"}`
	for _, c := range []struct {
		answer, task string
		changed      bool
		idle, want   time.Duration
	}{
		{"<promise>SHIPPED</promise>", shell, false, 0, exitTime},
		{"<done>US-1</done>", shell, false, 0, exitTime},
		{"The header is in, and the server is running in the background.", shell, true, 0, exitTime},
		{"Hm.", "", false, 0, exitTime},
		{"Waiting for the tests.", shell, true, time.Second, longestLinger},
		{"I will say <promise>DONE</promise> once they pass.", shell, true, 0, longestLinger},
		{"Ich warte.", shell, false, 0, longestLinger},
		{"Ich warte.", shell, false, time.Minute, time.Minute},
		{"<promise>DONE</promise>", subagent, false, time.Hour, time.Hour},
	} {
		r := replay("claude", `{"type":"system","subtype":"background_tasks_changed","tasks":[`+c.task+"]}\n"+
			`{"type":"result","result":`+strconv.Quote(c.answer)+"}\n", 0, host.Conversation{})
		r.Dir, r.IdleTimeout, r.began = t.TempDir(), c.idle, time.Now()
		if c.changed {
			r.began = r.began.Add(-time.Minute)
			if err := os.WriteFile(filepath.Join(r.Dir, "work"), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for over := false; !over; {
			over = r.advance(time.Second) != nil || r.dismissed
		}
		if r.worked != c.want || r.Message != c.answer {
			t.Errorf("%s: it stayed for %v, want %v", c.answer, r.worked, c.want)
		}
	}
}
