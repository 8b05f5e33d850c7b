package report

import (
	"cmp"
	"slices"
	"time"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// workers draws who worked on what and when, with a lane for each worker of a parallel run.
func (p *page) workers(records []loop.Record) {
	byNoWorker := func(r loop.Record) bool { return r.Worker == 0 || r.Own == nil }
	worked := slices.DeleteFunc(slices.Clone(records), byNoWorker)
	if len(worked) == 0 {
		return
	}
	slices.SortFunc(worked, func(a, b loop.Record) int { return a.Began.Compare(b.Began) })
	starts, total := timeline(worked)
	lanes := slices.MaxFunc(worked, func(a, b loop.Record) int { return cmp.Compare(a.Worker, b.Worker) }).Worker
	p.add(`<h2>Workers <small>over %s</small></h2><div class="card grid lanes">`, seconds(total))
	for lane := 1; lane <= lanes; lane++ {
		p.add(`<code>worker %d</code><svg height="24" role="img" aria-label="Worker %d">`, lane, lane)
		for i, record := range worked {
			if record.Worker != lane {
				continue
			}
			tone, outcome := "good", "done"
			if len(record.Settled) == 0 {
				tone, outcome = "caution", "not merged"
			}
			item := text.OneLine(record.Item, 40)
			p.add(`<svg class="%s" x="%.2f%%" width="%.2f%%" height="24"><title>Pass %d: %s, %s, %s</title>`+
				`<rect width="100%%" height="24" rx="4"/><text x="6" y="16">%s</text></svg>`,
				tone, 100*starts[i]/total, max(100*record.Own.Seconds/total, 0.2),
				record.Pass, item, outcome, seconds(record.Own.Seconds), item)
		}
		p.add("</svg>")
	}
	p.add("</div>\n")
}

// timeline returns when each pass began, in seconds, and when the last ended. The records are in the order of
// their start. A time when nobody worked, such as a pause, counts as a minute at most.
func timeline(records []loop.Record) (starts []float64, end float64) {
	const longestGap = float64(time.Minute / time.Second)
	skipped := 0.0
	for _, record := range records {
		start := record.Began.Sub(records[0].Began).Seconds() - skipped
		if idle := start - end - longestGap; idle > 0 {
			start, skipped = start-idle, skipped+idle
		}
		starts, end = append(starts, start), max(end, start+record.Own.Seconds, 0.001)
	}
	return starts, end
}
