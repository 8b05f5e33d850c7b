package report

import (
	"slices"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

const (
	// passesPerGroup folds a long run, so that a browser lays out only the part that is opened.
	passesPerGroup = 100
	// mostCells and mostRows bound the grid. Past them, a cell stands for several passes and a row for several checks.
	mostCells = 60
	mostRows  = 24
)

func (p *page) passes(records []loop.Record) {
	if len(records) == 0 {
		return
	}
	p.add(`<section><h2>Passes</h2><div class="card passes">`)
	firstSeen := map[string]int{}
	at := 0
	folded := len(records) > passesPerGroup
	for group := range slices.Chunk(records, passesPerGroup) {
		if folded {
			p.add(`<details><summary>Passes %d to %d</summary>`, group[0].Pass, group[len(group)-1].Pass)
		}
		for _, record := range group {
			p.pass(record, loop.OwnSpend(records, at), firstSeen)
			at++
		}
		if folded {
			p.add("</details>\n")
		}
	}
	p.add("</div></section>\n")
}

// pass writes one pass. Output that an earlier pass had is linked to, which keeps a stuck loop's page small.
func (p *page) pass(record loop.Record, own loop.Spend, firstSeen map[string]int) {
	said := joined(" · ", record.Item, text.OneLine(record.Summary, 2*longestTitle))
	p.add(`<details class="pass"><summary><b>%d</b><span class="said">%s</span>`, record.Pass, said)
	if passing, t := countPassing(record.Checks); passing != "" {
		p.badge(t, t.mark()+" "+passing)
	}
	if t := statusTone(record.Decision); record.Promised && t != good {
		p.badge(caution, decisionOf(record))
	} else {
		p.badge(t, decisionOf(record))
	}
	// A link to something inside a closed details element opens it.
	p.add(`</summary><div id="pass-%d">`, record.Pass)
	used, soFar := strings.Join(Spending(own), ", "), strings.Join(Spending(record.Used), ", ")
	p.facts(slices.Concat(nonEmpty(fact{"Summary", record.Summary}), notesOf(record),
		nonEmpty(fact{"Score", scoreChange(record)}, fact{"Used", used}, fact{"So far", soFar})))
	p.changes(record)
	for _, check := range record.Checks {
		p.add("<p>")
		p.badge(checkTone(check), checkResult(check))
		p.add(" <code>%s</code>", text.Visible(check.Command))
		switch earlier, seen := firstSeen[check.Output]; {
		case strings.TrimSpace(check.Output) == "":
			p.add("</p>")
		case seen && len(check.Output) > 2*longestTitle:
			p.add(` <a href="#pass-%d">same output as in pass %d</a></p>`, earlier, earlier)
		default:
			firstSeen[check.Output] = record.Pass
			p.add("</p><pre>\n%s</pre>", check.Output)
		}
	}
	p.add("</div></details>\n")
}

func (p *page) changes(record loop.Record) {
	if fileCount(record) == 0 {
		return
	}
	p.add(`<ul class="files">`)
	for _, change := range record.Files {
		p.add("<li><span>%s</span> %s</li>", change.Kind, text.Visible(change.Path))
	}
	if more := fileCount(record) - len(record.Files); more > 0 {
		p.add("<li>and %s</li>", loop.Count(more, "more file"))
	}
	p.add("</ul>")
}

// cell is the worst result of one check in a range of passes.
type cell struct {
	tone   tone
	result string
	pass   int
}

func (p *page) grid(records []loop.Record) {
	perCell := (len(records) + mostCells - 1) / mostCells
	var names []string
	rows := map[string][]cell{}
	for i, record := range records {
		for _, check := range record.Checks {
			name := oneLine(checkName(check))
			if rows[name] == nil && len(names) >= mostRows {
				name = "other checks"
			}
			if rows[name] == nil {
				names, rows[name] = append(names, name), make([]cell, (len(records)+perCell-1)/perCell)
			}
			if c, t := &rows[name][i/perCell], checkTone(check); worse(c.tone, t) != c.tone {
				*c = cell{t, checkResult(check), record.Pass}
			}
		}
	}
	if len(names) == 0 {
		return
	}
	note := "✓ pass, ✗ fail, ! unavailable"
	if perCell > 1 {
		note += "; each cell is the worst of " + loop.Count(perCell, "pass")
	}
	p.add(`<section><h2>Checks by pass <small>%s</small></h2><div class="card grid">`, note)
	for _, name := range names {
		p.add(`<code title="%s">%s</code><div>`, name, name)
		for _, c := range rows[name] {
			if c.tone == "" {
				p.add("<i></i>")
			} else {
				p.add(`<a class="%s" href="#pass-%d" title="Pass %d: %s">%s</a>`,
					c.tone, c.pass, c.pass, c.result, c.tone.mark())
			}
		}
		p.add("</div>\n")
	}
	p.add(`<span></span><div class="axis"><span>pass %d</span><span>%d</span></div></div></section>`,
		records[0].Pass, records[len(records)-1].Pass)
}
