package report

import (
	"math"
	"strconv"

	"ralph-loop/internal/loop"
)

// The plot's drawing area, inside a view box of 460 by 180.
const (
	plotLeft, plotRight = 56.0, 448.0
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

func (a axes) step() float64 { return (plotRight - plotLeft) / float64(max(a.last-a.first+1, 1)) }

func (a axes) x(pass int) float64 { return plotLeft + (float64(pass-a.first)+0.5)*a.step() }

func (a axes) y(value float64) float64 {
	return plotBottom - share(value, a.low, a.high)*(plotBottom-plotTop)
}

// plots draws the score, and what each pass spent of the two measures that matter most.
func (p *page) plots(view loop.View, records []loop.Record) {
	if len(records) == 0 {
		return
	}
	p.add(`<div class="plots">`)
	room := 2
	if points := scores(records); len(points) > 0 {
		p.scorePlot(view.Score, points, records[len(records)-1].Pass)
		room--
	}
	for _, key := range []string{"cost", "tokens", "seconds"} {
		for _, m := range measures() {
			if m.key == key && room > 0 && (key == "seconds" || m.of(records[len(records)-1].Used) > 0) {
				p.spendPlot(m, records)
				room--
			}
		}
	}
	p.add("</div>\n")
}

func (p *page) openPlot(title, note string, a axes) {
	p.add(`<figure class="card"><figcaption>%s <small>%s</small></figcaption>`, title, note)
	p.add(`<svg viewBox="0 0 460 180" role="img" aria-label="%s">`, title)
	for _, value := range []float64{a.low, (a.low + a.high) / 2, a.high} {
		p.add(`<path class="rule" d="M%.0f %.1fH%.0f"/><text x="%.0f" y="%.1f" text-anchor="end">%s</text>`,
			plotLeft, a.y(value), plotRight, plotLeft-8, a.y(value)+4, a.format(value))
	}
	const mostLabels = 8
	every := int(roundUp(max(1, float64(a.last-a.first)/mostLabels)))
	for pass := (a.first + every - 1) / every * every; pass <= a.last; pass += every {
		p.add(`<text x="%.1f" y="172" text-anchor="middle">%s</text>`, a.x(pass), loop.ShortCount(int64(pass)))
	}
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

func shortScore(value float64) string {
	if value >= 1e4 && value < 1e10 {
		return loop.ShortCount(int64(value))
	}
	return strconv.FormatFloat(value, 'g', 4, 64)
}

func (p *page) scorePlot(score *loop.ScoreView, points []point, last int) {
	if score == nil {
		score = &loop.ScoreView{}
	}
	if baseline, ok := number(score.Baseline); ok && points[0].pass == 1 {
		points = append([]point{{0, baseline}}, points...)
	}
	a := axes{first: points[0].pass, last: last, format: shortScore}
	a.low, a.high = bounds(points)
	target, hasTarget := number(score.Target)
	if hasTarget {
		a.low, a.high = min(a.low, target), max(a.high, target)
	}
	p.openPlot("Score by pass", scoreContext(score), a)
	if hasTarget {
		p.add(`<path class="target" d="M%.0f %.1fH%.0f"/>`, plotLeft, a.y(target), plotRight)
	}
	p.add(`<polyline class="curve" points="`)
	for _, at := range points {
		p.add("%.1f,%.1f ", a.x(at.pass), a.y(at.value))
	}
	p.add(`"/>`)
	if len(points) <= mostMarks {
		for _, at := range points {
			p.add(`<circle cx="%.1f" cy="%.1f" r="3.5"><title>Pass %d: %g</title></circle>`,
				a.x(at.pass), a.y(at.value), at.pass, at.value)
		}
	}
	p.add("</svg></figure>\n")
}

func (p *page) spendPlot(m measure, records []loop.Record) {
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
	p.openPlot(m.label+" by pass", m.format(total)+" in all", a)
	if len(points) <= mostMarks {
		width := min(a.step()*0.7, 36)
		for _, at := range points {
			p.add(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="2"><title>Pass %d: %s</title></rect>`,
				a.x(at.pass)-width/2, a.y(at.value), width, plotBottom-a.y(at.value), at.pass, m.format(at.value))
		}
	} else {
		p.add(`<polygon points="%.0f,%.0f `, plotLeft, plotBottom)
		for _, at := range points {
			p.add("%.2f,%.1f ", a.x(at.pass), a.y(at.value))
		}
		p.add(`%.0f,%.0f"/>`, plotRight, plotBottom)
	}
	p.add("</svg></figure>\n")
}
