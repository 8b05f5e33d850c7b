package report

import (
	"cmp"
	"slices"
	"time"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// workerChart shows who worked on what and when, with a lane for each worker of a parallel run.
type workerChart struct {
	Half, Time string
	Lanes      []lane
}

type lane struct {
	Worker int
	Passes []lanePass
}

type lanePass struct {
	Number     int
	Item, Time string
	Merged     bool
	// Start and Width are in percent of the lane.
	Start, Width coordinate
}

// newWorkerChart returns nil for a run that had no workers.
func newWorkerChart(records []loop.Record) *workerChart {
	byNoWorker := func(r loop.Record) bool { return r.Worker <= 0 || r.Own == nil }
	worked := slices.DeleteFunc(slices.Clone(records), byNoWorker)
	if len(worked) == 0 {
		return nil
	}
	slices.SortFunc(worked, func(a, b loop.Record) int { return a.Began.Compare(b.Began) })
	starts, total := timeline(worked)
	lanes := slices.MaxFunc(worked, func(a, b loop.Record) int { return cmp.Compare(a.Worker, b.Worker) }).Worker
	chart := &workerChart{Half: seconds(total / 2), Time: seconds(total)}
	for worker := 1; worker <= lanes; worker++ {
		chart.Lanes = append(chart.Lanes, lane{Worker: worker})
	}
	for i, record := range worked {
		own := &chart.Lanes[record.Worker-1]
		own.Passes = append(own.Passes, lanePass{
			Number: record.Pass, Item: text.OneLine(record.Item, 40), Time: seconds(record.Own.Seconds),
			Merged: !record.Rejected,
			Start:  coordinate(100 * starts[i] / total), Width: coordinate(max(100*record.Own.Seconds/total, 0.2)),
		})
	}
	return chart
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
