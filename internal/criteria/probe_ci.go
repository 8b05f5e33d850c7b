package criteria

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ralph-loop/internal/text"

	"ralph-loop/internal/loop"
)

// GitHub lists a check only once it has begun, so a list with nothing pending may just be early.
const (
	// settleTime lets CI notice the latest change to the pull request.
	settleTime = time.Minute
	// likelyTime is given to checks that may never come: many apps queue a suite for each commit and leave it empty.
	likelyTime = 3 * time.Minute
	// requiredTime is given to a required check that has not begun.
	requiredTime = 10 * time.Minute
)

func ciState(pr pullRequest) (int, string, error) {
	// The checks come first, so that a push in between shows as a fresh change, and is waited for.
	rows, err := listChecks(pr)
	if err != nil {
		return 0, "", err
	}
	head, err := readHead(pr)
	if err != nil {
		return 0, "", err
	}
	merged := pr.State == "MERGED"
	if !merged && head.branchTip != "" && head.branchTip != head.commit {
		return exitPending, "CI is pending: the pull request does not show the latest push yet.", nil
	}
	if difference, err := differenceFrom(head.commit, merged); difference != "" || err != nil {
		return exitUnmet, difference, err
	}
	return judgeCI(append(rows, head.workflowRows()...), head)
}

// judgeCI decides whether the checks that have reported are green, and are all that will report.
func judgeCI(rows checkRows, head headCommit) (int, string, error) {
	if failed := rows.in(stateFail); len(failed) > 0 {
		return exitUnmet, "CI failed:" + failed.String(), nil
	}
	if pending := rows.in(statePending); len(pending) > 0 {
		return exitPending, "CI is pending:" + pending.String(), nil
	}
	if held := rows.in(stateHeld); len(held) > 0 {
		return 0, "", fmt.Errorf("these workflows wait for a maintainer to let them run:%s", held)
	}
	required, likely := rows.lacking(head.required), append(rows.lacking(head.earlier), head.silentApps()...)
	obstacle := head.obstacle()
	switch {
	case head.sinceChange < settleTime:
		return exitPending, "CI is pending: the pull request has just changed, and more checks may start.", nil
	case obstacle != "":
		return exitUnmet, obstacle, nil
	case len(required) > 0 && head.sincePush < requiredTime, len(likely) > 0 && head.sincePush < likelyTime:
		return exitPending, "CI is pending. Not started yet: " + loop.List(slices.Concat(required, likely)), nil
	case len(required) > 0:
		return 0, "", text.Error("these required checks never started: "+loop.List(required),
			"Find out why in the CI's settings")
	case len(rows.in(statePass)) == 0:
		return 0, "", text.Error("no CI check has run on the pull request",
			"If the repository has no CI, the user can write criteria without it")
	}
	return exitMet, "CI is green:" + rows.in(statePass).String(), nil
}

// The states of a check. All but stateHeld are gh's words.
const (
	statePass    = "pass"
	stateFail    = "fail"
	statePending = "pending"
	stateSkipped = "skipping"
	stateHeld    = "held"
)

type checkRow struct{ name, state, detail string }

type checkRows []checkRow

// listChecks goes by the rows, because gh exits 1 for an error as for a failure, and 0 for a cancelled check.
func listChecks(pr pullRequest) (checkRows, error) {
	out, err := gh("pr", "checks", strconv.Itoa(pr.Number))
	var rows checkRows
	for line := range strings.Lines(string(out)) {
		// The columns are name, state, elapsed time, link and description.
		if f := strings.Split(strings.TrimSpace(line), "\t"); len(f) >= 2 {
			row := checkRow{f[0], f[1], strings.Join(f[min(3, len(f)):], " ")}
			if !isOneOf(row.state, statePass, statePending, stateSkipped) {
				row.state = stateFail
			}
			rows = append(rows, row)
		}
	}
	explained := len(rows.in(stateFail))+len(rows.in(statePending)) > 0
	if err != nil && !explained && !strings.Contains(err.Error(), "no checks reported") {
		return nil, err
	}
	return rows, nil
}

func (rows checkRows) in(state string) checkRows {
	return slices.DeleteFunc(slices.Clone(rows), func(row checkRow) bool { return row.state != state })
}

// lacking returns the names that have no row.
func (rows checkRows) lacking(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(rows, func(row checkRow) bool { return row.name == name })
	})
}

func (rows checkRows) String() string {
	var list strings.Builder
	for _, row := range rows {
		list.WriteString("\n" + strings.TrimSpace("- "+row.name+" "+row.detail))
	}
	return list.String()
}
