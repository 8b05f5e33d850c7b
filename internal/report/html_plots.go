package report

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"ralph-loop/internal/loop"
)

// The plot's drawing area, as page/plots.html has it.
const (
	plotLeft, plotRight = 80.0, 448.0
	plotTop, plotBottom = 12.0, 152.0
	// mostMarks is the number of passes up to which each has a mark and a tooltip of its own.
	mostMarks = 60
)

// axes map passes and values onto the drawing area.
type axes struct {
	first, last int
	low, high   float64
	format      func(float64) string
}

func (a axes) step() coordinate { return (plotRight - plotLeft) / coordinate(max(a.last-a.first+1, 1)) }

func (a axes) x(pass int) coordinate { return plotLeft + (coordinate(pass-a.first)+0.5)*a.step() }

func (a axes) y(value float64) coordinate {
	return plotBottom - coordinate(share(value, a.low, a.high))*(plotBottom-plotTop)
}

// coordinate is printed no finer than a screen can show it.
type coordinate float64

func (c coordinate) String() string { return strconv.FormatFloat(float64(c), 'f', 2, 64) }

// shape is something in a plot, with its label or tooltip.
type shape struct {
	X, Y, Width, Height coordinate
	Text                string
}

// plot is a Curve, with Dots if they are few, or else Bars or, if those are many, an Area.
type plot struct {
	Title, Note string
	// Rules mark values, and Ticks passes.
	Rules, Ticks            []shape
	Curve, Dots, Bars, Area []shape
	// Undone are the scores of passes whose work was not kept. The Curve leaves them out.
	Undone []shape
	Target coordinate
}

// plots draws the score, and what each pass spent of the measures that matter most, two plots in all.
func plots(view View, records []loop.Record) (all []plot) {
	if len(records) == 0 {
		return nil
	}
	last := records[len(records)-1]
	if len(scores(records)) > 0 {
		all = append(all, scorePlot(cmp.Or(view.Score, &ScoreView{}), records))
	}
	for _, key := range []string{"cost", "tokens", "seconds"} {
		for _, m := range measures() {
			if m.key == key && len(all) < 2 && (key == "seconds" || m.of(last.Used) > 0) {
				all = append(all, spendPlot(m, records))
			}
		}
	}
	return all
}

func emptyPlot(title, note string, a axes) plot {
	p := plot{Title: title, Note: note}
	for _, value := range []float64{a.low, (a.low + a.high) / 2, a.high} {
		p.Rules = append(p.Rules, shape{Y: a.y(value), Text: a.format(value)})
	}
	const mostLabels = 8
	every := int(roundUp(max(1, float64(a.last-a.first)/mostLabels)))
	for pass := (a.first + every - 1) / every * every; pass <= a.last; pass += every {
		p.Ticks = append(p.Ticks, shape{X: a.x(pass), Text: loop.ShortCount(int64(pass))})
	}
	return p
}

// roundUp returns the next of 1, 2, 5, 10, 20 and so on.
func roundUp(value float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(value)))
	for _, multiple := range []float64{1, 2, 5} {
		if value <= multiple*power {
			return multiple * power
		}
	}
	return 10 * power
}

// scoreLabel has as many digits as tell the scores between two bounds apart.
func scoreLabel(value, low, high float64) string {
	const leastDigits, mostDigits, longest = 3, 15, 10
	digits := float64(mostDigits)
	if high > low {
		digits = min(digits, leastDigits+max(0, math.Ceil(math.Log10(max(-low, high)/(high-low)))))
	}
	short := strconv.FormatFloat(value, 'g', int(digits), 64)
	value, _ = strconv.ParseFloat(short, 64)
	if full := strconv.FormatFloat(value, 'f', -1, 64); len(full) <= max(longest, len(short)) {
		return full
	}
	return short
}

func scorePlot(score *ScoreView, records []loop.Record) plot {
	points, undone := scores(records), map[int]bool{}
	for _, record := range records {
		undone[record.Pass] = record.RolledBack || record.Rejected
	}
	if baseline, ok := number(score.Baseline); ok && points[0].pass == 1 {
		points = append([]point{{0, baseline}}, points...)
	}
	a := axes{first: points[0].pass, last: records[len(records)-1].Pass}
	a.format = func(value float64) string { return scoreLabel(value, a.low, a.high) }
	a.low, a.high = bounds(points)
	target, hasTarget := number(score.Target)
	if hasTarget {
		a.low, a.high = min(a.low, target), max(a.high, target)
	}
	p := emptyPlot("Score by pass", "now "+scoreText(score), a)
	if hasTarget {
		p.Target = a.y(target)
	}
	for _, at := range points {
		mark := shape{X: a.x(at.pass), Y: a.y(at.value), Text: fmt.Sprintf("Pass %d: %g", at.pass, at.value)}
		if !undone[at.pass] {
			p.Curve = append(p.Curve, mark)
			if len(points) <= mostMarks {
				p.Dots = append(p.Dots, mark)
			}
			continue
		}
		p.Undone = append(p.Undone, mark)
		if len(p.Curve) > 0 {
			p.Curve = append(p.Curve, shape{X: mark.X, Y: p.Curve[len(p.Curve)-1].Y})
		}
	}
	return p
}

func spendPlot(m measure, records []loop.Record) plot {
	points, total := make([]point, len(records)), m.of(records[len(records)-1].Used)
	for i, record := range records {
		points[i] = point{record.Pass, m.of(loop.OwnSpend(records, i))}
	}
	a := axes{first: points[0].pass, last: points[len(points)-1].pass, format: m.format}
	_, a.high = bounds(points)
	if m.key == "seconds" {
		// Labels are in whole seconds, and the three of them must differ.
		a.high = max(a.high, 2)
	}
	p := emptyPlot(m.label+" by pass", m.format(total)+" in all", a)
	width := min(a.step()*0.7, 36)
	for _, at := range points {
		x, y := a.x(at.pass), a.y(at.value)
		if len(points) <= mostMarks {
			tooltip := fmt.Sprintf("Pass %d: %s", at.pass, m.format(at.value))
			p.Bars = append(p.Bars, shape{X: x - width/2, Y: y, Width: width, Height: plotBottom - y, Text: tooltip})
		} else {
			p.Area = append(p.Area, shape{X: x, Y: y})
		}
	}
	return p
}
