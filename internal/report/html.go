package report

import (
	"cmp"
	_ "embed" // for the style sheet
	"strconv"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

//go:embed style.css
var style markup

// HTML is the report as one page that runs no script and makes no request.
func HTML(view loop.View, records []loop.Record, work Work) string {
	p := page{loopFlag: view.LoopFlag}
	title := verdict(view)
	if isNone(view) {
		title = "No loop"
	}
	p.add(`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s · ralph-loop</title>
<style>%s</style></head><body><main>
`, title, style)
	if isNone(view) {
		p.add("<p>%s</p>", noLoop)
	} else {
		p.verdict(view, records)
		p.firstLook(view, work)
		p.tiles(view)
		p.work(view, work)
		p.plots(view, records)
		p.workers(records)
		p.grid(records)
		p.findings(findings(view, records))
		p.criteria(view.Criteria)
		p.passes(records)
		p.add("<section><h2>Task</h2><div class=\"card\"><pre>\n%s</pre>",
			cmp.Or(taskOf(view), "Work through the queue."))
		p.facts(append(overview(view), nonEmpty(fact{"The reviewer used", reviewSpending(view)})...))
		p.add("</div></section>")
	}
	p.add("</main></body></html>\n")
	return p.String()
}

func (p *page) verdict(view loop.View, records []loop.Record) {
	t := statusTone(view.Status)
	if t == good && !view.Verified {
		t = caution
	}
	p.add(`<header class="card verdict %s"><h1>%s</h1>`, t, verdict(view))
	p.add(`<p class="task">%s</p><p>`, text.OneLine(taskOf(view), 2*longestTitle))
	p.badge(t, view.Status.Label())
	p.add(" %s %s</p>", p.prose(capitalized(loop.Sentence(view.Reason))), assurance(view))
	for i, line := range recommendation(view, records) {
		if i == 0 && view.NextStep != "" {
			line = "Next: " + nextStep(view)
		}
		p.add(`<p class="next">%s</p>`, p.prose(line))
	}
	p.add("</header>\n")
}

func (p *page) tiles(view loop.View) {
	tile := func(label, value, note string) {
		p.add(`<div class="card"><span>%s</span><b>%s</b><small>%s</small></div>`, label, value, note)
	}
	p.add(`<div class="tiles">`)
	limit := "no limit"
	if view.MaxIterations > 0 {
		limit = "of " + strconv.Itoa(view.MaxIterations)
	}
	tile("Passes", strconv.Itoa(view.Iteration), limit)
	if queue := view.Queue; queue != nil {
		tile("Items done", strconv.Itoa(queue.Done), "of "+strconv.Itoa(queue.Total))
	}
	if score := view.Score; score != nil {
		note := cmp.Or(prefixed("target ", score.Target), prefixed("best ", score.Best))
		tile("Score", cmp.Or(score.Current, "none"), note)
	}
	for _, m := range measures() {
		if m.applies(view.Used, view.Left) {
			tile(m.label, m.format(m.of(view.Used)), m.remaining(view.Left))
		}
	}
	p.add("</div>\n")
}

func (p *page) findings(all []finding) {
	if len(all) == 0 {
		return
	}
	p.add(`<section><h2>Needs a look</h2><div class="card findings">`)
	for _, f := range all {
		p.add("<h3>%s</h3><ul>", f.title)
		for _, line := range f.lines {
			if f.commands {
				p.add("<li><code>%s</code></li>", text.Visible(line))
			} else {
				p.add("<li>%s</li>", p.prose(line))
			}
		}
		p.add("</ul>")
	}
	p.add("</div></section>\n")
}

func (p *page) openTable(heading, note string, header ...string) {
	p.add(`<section><h2>%s <small>%s</small></h2><div class="card table"><table><thead><tr>`, heading, note)
	for _, name := range header {
		p.add("<th>%s</th>", name)
	}
	p.add("</tr></thead><tbody>\n")
}

func (p *page) closeTable() { p.add("</tbody></table></div></section>\n") }

func (p *page) criteria(criteria []loop.CriterionState) {
	if len(criteria) == 0 {
		return
	}
	p.openTable("Criteria", "", "Criterion", "State", "Basis", "Blocker")
	for _, basis := range []string{byCommand, byReviewer, byAgent} {
		for _, criterion := range criteria {
			if state, t := criterionState(criterion); criterionBasis(criterion) == basis {
				p.add("<tr><td>%s</td><td>", criterion.Name)
				p.badge(t, state)
				p.add("</td><td>%s</td><td>%s</td></tr>\n", basis, p.prose(criterion.Blocker))
			}
		}
	}
	p.closeTable()
}
