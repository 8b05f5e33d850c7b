package report

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
)

const (
	// passesPerGroup folds a long run, so that a browser lays out only the part that is opened.
	passesPerGroup = 100
	// mostCells and mostRows bound the grid. Past them, a cell stands for several passes and a row for several checks.
	mostCells = 60
	mostRows  = 24
)

type passGroup struct {
	First, Last int
	Passes      []passRow
}

type passRow struct {
	Number int
	Said   string
	// Why is what stood against it.
	Why              string
	Checked, Outcome badge
	Facts            []fact
	Files            []loop.Change
	MoreFiles        int
	Checks           []checkRow
}

type checkRow struct {
	Result          badge
	Command, Output string
	// SameAs is an earlier pass with this output. A link to it keeps a stuck loop's page small.
	SameAs int
}

func passRows(records []loop.Record) []passRow {
	rows, firstSeen := make([]passRow, len(records)), map[string]int{}
	for i, record := range records {
		rows[i] = newPassRow(record, loop.OwnSpend(records, i))
		rows[i].Checks = checkRows(record, firstSeen)
	}
	return rows
}

func passGroups(rows []passRow) (groups []passGroup) {
	for group := range slices.Chunk(rows, passesPerGroup) {
		groups = append(groups, passGroup{group[0].Number, group[len(group)-1].Number, group})
	}
	return groups
}

func newPassRow(record loop.Record, own loop.Spend) passRow {
	used, soFar := strings.Join(Spending(own), ", "), strings.Join(Spending(record.Used), ", ")
	row := passRow{
		Number: record.Pass,
		Said:   joined(" · ", record.Item, shorten(record.Summary)),
		Facts: slices.Concat(nonEmpty(fact{"Summary", record.Summary}), notesOf(record),
			nonEmpty(fact{"Score", scoreChange(record)}, fact{"By", whoDid(record)}, fact{"Used", used},
				fact{"So far", soFar})),
		Files:     record.Files,
		MoreFiles: fileCount(record) - len(record.Files),
	}
	if passing, t := countPassing(record.Checks); passing != "" {
		row.Checked = badge{t, "checks " + passing}
	}
	row.Outcome, row.Why = passOutcome(record)
	return row
}

// passOutcome says what became of a pass's work, and why.
func passOutcome(record loop.Record) (_ badge, why string) {
	for _, kind := range []loop.Kind{loop.NotTaken, loop.Reopened, loop.NotAccepted, loop.PromiseRefused} {
		if found := record.Notices.Of(kind); len(found) > 0 && why == "" {
			why = found[0].Detail
		}
	}
	isRefused := why != "" || record.Promised && record.Decision != loop.Complete
	if i := slices.IndexFunc(record.Checks, func(c loop.Check) bool { return checkTone(c) != good }); i >= 0 {
		why = cmp.Or(why, record.Checks[i].Problem())
	}
	switch {
	case record.RolledBack:
		return badge{bad, "undone"}, why
	case record.Review != nil && record.Review.Result == loop.Failed:
		return badge{bad, "refused by the reviewer"}, strings.TrimPrefix(reviewText(record.Review), "fail; ")
	case record.Rejected:
		return badge{bad, "not merged"}, why
	case len(record.Settled) > 0, record.Decision == loop.Complete:
		return badge{good, "accepted"}, ""
	case isRefused && len(record.Doubts) > 0 && why == "":
		return badge{caution, "doubted"}, record.Reason
	case isRefused:
		return badge{bad, "refused"}, cmp.Or(why, record.Reason)
	}
	return badge{plain, "unfinished"}, cmp.Or(why, "the agent did not say that it was done")
}

func checkRows(record loop.Record, firstSeen map[string]int) (rows []checkRow) {
	for _, check := range record.Checks {
		row := checkRow{Result: badge{checkTone(check), checkResult(check)}, Command: check.Command}
		switch earlier, seen := firstSeen[check.Output]; {
		case strings.TrimSpace(check.Output) == "":
		case seen && len(check.Output) > 2*longestTitle:
			row.SameAs = earlier
		default:
			row.Output, firstSeen[check.Output] = check.Output, record.Pass
		}
		rows = append(rows, row)
	}
	return rows
}

// checkGrid has a row for each check, and in it a cell for every PerCell passes from First to Last.
type checkGrid struct {
	First, Last, PerCell int
	Names                []string
	Rows                 map[string][]cell
}

// cell is the worst result of one check in a range of passes.
type cell struct {
	Tone   tone
	Result string
	Pass   int
}

// newCheckGrid returns nil if no pass had a check.
func newCheckGrid(records []loop.Record) *checkGrid {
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
			if c, t := &rows[name][i/perCell], checkTone(check); worse(c.Tone, t) != c.Tone {
				*c = cell{t, checkResult(check), record.Pass}
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	return &checkGrid{records[0].Pass, records[len(records)-1].Pass, perCell, names, rows}
}
