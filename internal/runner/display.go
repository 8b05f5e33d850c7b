package runner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/host"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/internal/text"
)

// recordsShown is enough for the score's sparkline.
const recordsShown = 30

// Display shows a run: live on a terminal, as plain lines when piped, or as JSON events.
type Display struct {
	// kept, if set, takes the lines in place of any output.
	kept        *strings.Builder
	out, errors *os.File
	screen      *report.Screen
	asJSON      bool
	// namesHosts is for a run with several.
	namesHosts bool
	warnings   string

	mutex sync.Mutex
	// view and records are as of the last pass, and activity is what the runner itself is doing.
	view     report.View
	records  []loop.Record
	activity string
	hidden   bool
}

// NewDisplay returns a display on out. A run that fails also says why on errors.
func NewDisplay(out, errors *os.File, asJSON bool) *Display {
	return &Display{out: out, errors: errors, screen: report.NewScreen(out), asJSON: asJSON}
}

func (d *Display) live() bool { return d.screen.Terminal() && !d.asJSON }

// emit prints an event as JSON with the fields of each of details, or else its line if it has one.
func (d *Display) emit(event, line string, details ...any) {
	if d.kept != nil {
		d.kept.WriteString(text.Printable(line) + "\n")
		return
	}
	if !d.asJSON {
		if line != "" {
			d.screen.Print(line)
		}
		return
	}
	text := `{"event":"` + event + `","time":"` + time.Now().UTC().Format(time.RFC3339Nano) + `"`
	for _, detail := range details {
		if fields, err := json.Marshal(detail); err == nil {
			text += "," + string(fields[1:len(fields)-1])
		}
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	// Losing the display is no reason to stop a loop.
	_, _ = fmt.Fprintln(d.out, text+"}")
}

// unlessLive drops a line that the live view shows in its own way.
func (d *Display) unlessLive(line string) string {
	if d.live() {
		return ""
	}
	return line
}

type fields = map[string]any

func (j agentJob) fields() fields {
	all := fields{"pass": j.Pass, "item": j.Item}
	if j.Host != "" {
		all["host"] = j.Host
	}
	if j.Worker > 0 {
		all["worker"] = j.Worker
	}
	return all
}

func (j agentJob) label() string {
	label := strings.TrimSpace("pass " + strconv.Itoa(j.Pass) + " " + j.Item)
	if j.Worker > 0 {
		// Which pass it is depends on when it finishes.
		label = strings.TrimSpace("worker " + strconv.Itoa(j.Worker) + " " + j.Item)
	}
	if j.Host != "" {
		label += " (" + j.Host + ")"
	}
	return label
}

// Note tells the user something that belongs to no other event.
func (d *Display) Note(text string) { d.emit("note", text, fields{"text": text}) }

// started shows the loop's terms. Its warnings wait until the agent has been named too, so that they come last.
func (d *Display) started(view report.View, records []loop.Record, notice string) {
	terms, warnings := engine.CutWarnings(notice)
	d.view, d.records, d.warnings = view, records, warnings
	d.emit("start", terms, view, fields{"text": notice})
}

// warn adds to the warnings of the start.
func (d *Display) warn(warning string) {
	line := "Warning:  " + warning
	d.warnings = strings.TrimSpace(d.warnings + "\n" + line)
	d.emit("note", "", fields{"text": line})
}

func (d *Display) showWarnings() {
	if !d.asJSON {
		d.emit("", d.warnings)
	}
}

func (d *Display) began(job agentJob) {
	d.emit("pass_start", d.unlessLive(job.label()+": started"), job.fields())
}

func (d *Display) called(job agentJob, tool string) {
	d.emit("tool", d.unlessLive(job.label()+": "+tool), job.fields(), fields{"tool": tool})
}

func (d *Display) said(job agentJob, line string) {
	if line = text.Printable(line); strings.TrimSpace(line) != "" {
		d.emit("text", job.label()+" | "+line, job.fields(), fields{"text": line})
	}
}

func (d *Display) waits(job agentJob, failure host.Failure) {
	details := fields{"cause": failure.Kind, "detail": failure.Detail}
	if !failure.Reset.IsZero() {
		details["until"] = failure.Reset.UTC()
	}
	d.emit("wait", job.label()+": "+countdown(failure)+"; no pass is spent", job.fields(), details)
}

func (d *Display) handedOver(job agentJob, from, to string, failure host.Failure) {
	cause := from + " met " + failure.String() + untilReset(failure)
	d.Note(job.label() + ": " + cause + ", so " + to + " takes over; no pass is spent")
}

// untilReset follows a failure whose reset is still to come, and is otherwise empty.
func untilReset(failure host.Failure) string {
	if time.Until(failure.Reset) <= 0 {
		return ""
	}
	return " until " + clockTime(failure.Reset)
}

func countdown(failure host.Failure) string {
	if left := time.Until(failure.Reset); left > 0 {
		roundedUp := (left + time.Second - 1).Truncate(time.Second)
		return "next try in " + loop.ShortDuration(roundedUp) + ", " + waitingFor(failure)
	}
	return waitingFor(failure)
}

func waitingFor(failure host.Failure) string {
	if failure.Reset.IsZero() {
		return "waiting out " + failure.String()
	}
	return "waiting out " + failure.String() + " until " + clockTime(failure.Reset)
}

func clockTime(at time.Time) string {
	if time.Until(at) > 20*time.Hour {
		return at.Local().Format("2006-01-02 15:04")
	}
	return at.Local().Format("15:04:05")
}

func (d *Display) doing(activity string) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.activity = activity
}

func (d *Display) judged(view report.View, result judge.Result, parallel bool) {
	record := result.Record
	d.mutex.Lock()
	d.view, d.records = view, append(d.records[max(len(d.records)+1-recordsShown, 0):], record)
	d.mutex.Unlock()

	job := agentJob{Pass: record.Pass, Item: record.Item}
	if d.namesHosts {
		job.Host = record.Host
	}
	line := job.label() + ": " + record.Decision.Label() + ": "
	if len(result.Settled) > 0 {
		line += loop.List(result.Settled) + " done; "
	}
	if result.Refused {
		line += "promise refused: "
	}
	line += record.Reason
	if shown := record.Shown(); shown != "" && record.Decision == loop.Continue {
		line += "\n  " + shown
	}
	if result.Rejected != "" && parallel {
		line += "\n  not merged: " + result.Rejected
	} else if result.Rejected != "" {
		line += "\n  not taken: " + result.Rejected
	}
	if record.Score != "" {
		line += "; score " + record.Score
	}
	if record.Summary != "" {
		line += "\n  agent: " + text.OneLine(record.Summary, 200)
	}
	for _, warning := range record.Warnings {
		line += "\n  warning: " + warning
	}
	d.emit("pass", line, record)
}

// draw redraws the live view, for a loop with its latest time and usage.
func (d *Display) draw(s loop.State, jobs []*activeJob) {
	if !d.live() {
		return
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.hidden {
		return
	}
	view, now := d.view, report.ViewOf(s, "")
	view.Status, view.Used, view.Left = now.Status, now.Used, now.Left
	live := report.Live{Now: time.Now(), Note: d.activity}
	for _, job := range jobs {
		if job.waiting != nil {
			live.Note = countdown(*job.waiting)
		}
		live.Tool = job.tool
		live.Workers = append(live.Workers, job.label()+": "+cmp.Or(job.tool, "working"))
	}
	if len(jobs) == 1 && jobs[0].Pass == view.Iteration+1 {
		live.Workers = nil
	} else {
		live.Tool = ""
	}
	d.screen.Draw(view, d.records, live)
}

// hide takes the live view off the screen while the shell has that, or its redrawing would erase the shell's lines.
func (d *Display) hide(hidden bool) {
	if !d.live() {
		return
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.hidden = hidden
	d.screen.Erase()
}

func (d *Display) ended(view report.View, notice string, exit int) {
	if d.live() {
		d.screen.Erase()
	}
	d.emit("end", notice, view, fields{"exit": exit, "text": notice})
	if !d.live() && (exit == exitFailure || exit >= exitWaitedOut && exit <= exitDenied) {
		_, _ = fmt.Fprintln(d.errors, text.Printable("ralph-loop: "+view.Reason+"\nThen "+view.NextStep))
	}
}
