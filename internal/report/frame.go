package report

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"

	"ralph-loop/internal/loop"
)

// Live is what is happening inside the pass under way.
type Live struct {
	// Tool is the tool in use, and Note anything else worth a line, such as a countdown.
	Tool, Note string
	// Workers has a line for each parallel worker.
	Workers []string
	// Now turns the spinner.
	Now time.Time
}

const (
	labelWidth  = 8
	longestBar  = 30
	checksShown = 6
)

// Frame is the live view: lines that each end in a newline and are at most width columns wide.
// records may be only the latest ones. A width of 0 or less means 80.
func Frame(view View, records []loop.Record, live Live, width int, color bool) string {
	if width <= 0 {
		width = 80
	}
	f := frame{width: width, color: color}
	if isNone(view) {
		f.line(width, span{noLoop, plain})
		return f.String()
	}
	status := span{statusMark(view.Status, live.Now) + " " + view.Status.Label(), statusTone(view.Status)}
	f.line(width, status, span{position(view), plain})
	f.row("task", span{taskOf(view), plain})
	f.progress(view)
	f.row("item", span{currentItem(view.Queue), plain})
	if view.Queue != nil {
		f.row("failed", span{loop.List(failedItems(view.Queue)), bad})
	}
	f.row("tool", span{live.Tool, plain})
	if live.Workers == nil {
		live.Workers = workerLines(view, live.Now)
	}
	for _, worker := range live.Workers {
		f.row("worker", span{worker, plain})
	}
	f.checks(view.Checks)
	if view.Score != nil {
		curve := sparkline(scores(records), min(longestBar, width/4))
		f.row("score", span{curve, busy}, span{scoreText(view.Score), plain})
	}
	f.row("used", span{strings.Join(spending(view.Used, view.Left), " · "), plain})
	f.row("note", span{live.Note, caution})
	if !view.Status.Active() {
		f.row("reason", span{view.Reason, plain})
		f.row("result", span{view.Assurance, plain})
		f.row("next", span{view.NextStep, plain})
	} else if len(records) > 0 {
		f.row("last", span{records[len(records)-1].Summary, plain})
	}
	return f.String()
}

func statusMark(status loop.Status, now time.Time) string {
	if !status.Active() {
		return statusTone(status).mark()
	}
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return string(spinner[uint64(now.UnixMilli()/100)%uint64(len(spinner))])
}

// span is a piece of a line in one colour.
type span struct {
	text string
	tone tone
}

type frame struct {
	strings.Builder
	width int
	color bool
}

// row writes a labelled line, if its last span says anything. A narrow window has no room for labels.
func (f *frame) row(label string, spans ...span) {
	if oneLine(spans[len(spans)-1].text) == "" {
		return
	}
	room := f.width
	if room >= 4*labelWidth {
		f.paint("2", "  "+label+strings.Repeat(" ", labelWidth-len(label)))
		room -= 2 + labelWidth
	}
	f.line(room, spans...)
}

func (f *frame) line(room int, spans ...span) {
	gap := ""
	for _, s := range spans {
		text := oneLine(s.text)
		if text == "" || room <= len(gap) {
			continue
		}
		text = fit(gap+text, room)
		f.paint(s.tone.ansi(), text)
		room, gap = room-columns(text), " "
	}
	f.WriteString("\n")
}

func (f *frame) paint(code, text string) {
	if f.color && code != "" {
		text = "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	f.WriteString(text)
}

func (t tone) ansi() string {
	return map[tone]string{good: "32", bad: "31", caution: "33", busy: "36"}[t]
}

// progress draws the queue if there is one, since that is the work, and otherwise the passes.
func (f *frame) progress(view View) {
	label, done, total := "passes", view.Iteration, view.MaxIterations
	caption := strconv.Itoa(done) + " finished"
	if queue := view.Queue; queue != nil {
		label, done, total, caption = "queue", queue.Done, queue.Total, queueText(queue)
	}
	bar := ""
	if length := min(longestBar, f.width/3); total > 0 {
		filled := min(max(done, 0), total) * length / total
		bar = strings.Repeat("█", filled) + strings.Repeat("░", length-filled)
	}
	f.row(label, span{bar, statusTone(view.Status)}, span{caption, plain})
}

// checks shows the ones that do not pass first, so that a long list hides none of them.
func (f *frame) checks(checks []loop.Check) {
	label, shown := "checks", 0
	for _, passing := range []bool{false, true} {
		for _, check := range checks {
			if tone := checkTone(check); (tone == good) == passing && shown < checksShown {
				name := fit(oneLine(checkName(check)), f.width/2)
				f.row(label, span{tone.mark(), tone}, span{name, plain}, span{checkResult(check), tone})
				label, shown = "", shown+1
			}
		}
	}
	if shown < len(checks) {
		f.row("", span{"and " + strconv.Itoa(len(checks)-shown) + " more", plain})
	}
}

// point is a value at a pass.
type point struct {
	pass  int
	value float64
}

// number reads a score for drawing. One that is too large to subtract from another is left out.
func number(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && math.Abs(value) < math.MaxFloat64/8
}

func scores(records []loop.Record) []point {
	var points []point
	for _, record := range records {
		if value, ok := number(record.Score); ok {
			points = append(points, point{record.Pass, value})
		}
	}
	return points
}

func bounds(points []point) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, p := range points {
		low, high = min(low, p.value), max(high, p.value)
	}
	return low, high
}

// share places a value between 0 and 1, and in the middle when there is no range.
func share(value, low, high float64) float64 {
	if high <= low {
		return 0.5
	}
	return (value - low) / (high - low)
}

func sparkline(points []point, length int) string {
	points = points[max(0, len(points)-length):]
	levels := []rune("▁▂▃▄▅▆▇█")
	low, high := bounds(points)
	var line strings.Builder
	for _, p := range points {
		line.WriteRune(levels[int(math.Round(share(p.value, low, high)*float64(len(levels)-1)))])
	}
	return line.String()
}

// runeColumns errs on the wide side, since a line that wraps would break the redrawing.
func runeColumns(r rune) int {
	const emojiStyle = '\ufe0f'
	switch kind := width.LookupRune(r).Kind(); {
	case r == emojiStyle:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

func columns(text string) (total int) {
	for _, r := range text {
		total += runeColumns(r)
	}
	return total
}

// fit cuts text to at most room columns, with an ellipsis.
func fit(text string, room int) string {
	used, end := 0, 0
	for i, r := range text {
		if used < room {
			end = i
		}
		used += runeColumns(r)
		if used > room {
			return text[:end] + "…"
		}
	}
	return text
}
