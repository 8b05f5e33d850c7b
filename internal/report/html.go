package report

import (
	"cmp"
	"embed"
	"html"
	"html/template"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// The page's layout and fixed words are in these templates, and page.html has the order of its sections.
//
//go:embed page
var pageFiles embed.FS

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"count":    loop.Count,
		"isNone":   isNone,
		"mark":     tone.mark,
		"name":     func(path string) string { return visibleCode(path, true) },
		"noLoop":   func() string { return noLoop },
		"prose":    prose,
		"sentence": loop.Sentence,
		"shorten":  shorten,
		"taskOf":   taskOf,
		"visible":  text.Visible,
	}).ParseFS(pageFiles, "page/*"))
})

// page is what the templates are given.
type page struct {
	View     View
	Summary  summary
	Tiles    []tile
	Work     workSections
	Plots    []plot
	Workers  *workerChart
	Grid     *checkGrid
	Findings []finding
	Criteria []criterionRow
	Passes   []passGroup
	Facts    []fact
}

// HTML is the report as one page that runs no script and makes no request.
func HTML(view View, records []loop.Record, work Work, now time.Time) string {
	records = slices.Clone(records)
	for i, record := range records {
		records[i].RolledBack = record.RolledBack || slices.Contains(work.Undone, record.Pass)
	}
	passes := passRows(records)
	p := page{
		View:     view,
		Summary:  newSummary(view, records, work, now),
		Tiles:    tiles(view),
		Work:     newWorkSections(view, work, passes),
		Plots:    plots(view, records),
		Workers:  newWorkerChart(records),
		Grid:     newCheckGrid(records),
		Findings: findings(view, records),
		Criteria: criterionRows(view.Criteria),
		Passes:   passGroups(passes),
		Facts:    append(overview(view), nonEmpty(fact{"The reviewer used", reviewSpending(view)})...),
	}
	var out printableWriter
	if err := pageTemplate().Execute(&out, p); err != nil {
		// Only a mistake in a template can do this.
		panic(err)
	}
	return out.page.String()
}

// printableWriter drops the control characters that html/template lets through. It is given one value at a time.
type printableWriter struct{ page strings.Builder }

func (w *printableWriter) Write(value []byte) (int, error) {
	w.page.WriteString(text.Printable(string(value)))
	return len(value), nil
}

// prose escapes a line, and shows what it has between backticks as code.
func prose(line string) template.HTML {
	parts := codeSpans(html.EscapeString(oneLine(line)))
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return template.HTML(strings.Join(parts, ""))
}

func shorten(line string) string { return text.OneLine(line, 2*longestTitle) }

type badge struct {
	Tone tone
	Text string
}

type tile struct{ Label, Value, Note string }

func tiles(view View) []tile {
	limit := "no limit"
	if view.MaxIterations > 0 {
		limit = "of " + strconv.Itoa(view.MaxIterations)
	}
	all := []tile{{"Passes", strconv.Itoa(view.Iteration), limit}}
	if queue := view.Queue; queue != nil {
		all = append(all, tile{"Items done", strconv.Itoa(queue.Done), "of " + strconv.Itoa(queue.Total)})
	}
	if score := view.Score; score != nil {
		note := cmp.Or(prefixed("target ", score.Target), prefixed("best ", score.Best))
		all = append(all, tile{"Score", cmp.Or(score.Current, "none"), note})
	}
	for _, m := range measures() {
		if m.applies(view.Used, view.Left) {
			all = append(all, tile{m.label, m.format(m.of(view.Used)), m.remaining(view.Left)})
		}
	}
	return all
}

type criterionRow struct {
	Name, Basis, Blocker string
	State                badge
}

func criterionRows(criteria []loop.CriterionState) (rows []criterionRow) {
	for _, basis := range []string{byCommand, byReviewer, byAgent} {
		for _, criterion := range criteria {
			if state, t := criterionState(criterion); criterionBasis(criterion) == basis {
				rows = append(rows, criterionRow{criterion.Name, basis, criterion.Blocker, badge{t, state}})
			}
		}
	}
	return rows
}
