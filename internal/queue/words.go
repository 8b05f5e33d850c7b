package queue

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"ralph-loop/internal/loop"
)

// state is what a mark says about an item.
type state int

const (
	unknown state = iota
	open
	started
	done
	skipped
	blocked
)

func setState(item *loop.Item, s state) {
	item.Done, item.Skipped, item.Blocked = s == done, s == skipped, s == blocked
}

// noPriority sorts after every priority that a file can give.
const noPriority = math.MaxFloat64

// fold makes "depends_on", "Depends On" and "dependsOn" the same.
func fold(word string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, word)
}

func stateOf(word string) state {
	// Folding would turn "$DONE", "done?" and -1 into done.
	if strings.ContainsAny(word, "$%{<?") || strings.IndexAny(word, "-!.") == 0 {
		return unknown
	}
	switch fold(word) {
	case "done", "complete", "completed", "passed", "passes", "pass", "passing", "finished", "closed", "resolved",
		"verified", "implemented", "merged", "shipped", "fixed", "success", "succeeded", "true", "yes", "1",
		"完了", "完成", "已完成":
		return done
	case "pending", "todo", "open", "notstarted", "new", "ready", "planned", "backlog", "queued",
		"drafted", "readyfordev", "incomplete", "notdone", "false", "no", "0", "draft", "proposed",
		"未着手", "未开始", "待办":
		return open
	case "inprogress", "started", "doing", "active", "wip", "running", "review", "inreview", "needsreview", "testing",
		"hooked", "partial", "failed", "failing", "fail", "error", "reopened", "进行中", "進行中":
		return started
	case "skip", "skipped", "deferred", "cancelled", "canceled", "wontfix", "wontdo",
		"obsolete", "removed", "dropped", "postponed":
		return skipped
	case "blocked", "stuck", "onhold":
		return blocked
	}
	return unknown
}

// priorityOf reads 2, "P2", "2 - soon" and words, which rank like P0 to P4.
func priorityOf(text string) (float64, bool) {
	number := strings.TrimLeft(text, "Pp# ")
	number = number[:len(number)-len(strings.TrimLeft(number, digits+".-"))]
	if priority, err := strconv.ParseFloat(strings.TrimRight(number, ".-"), 64); err == nil {
		return priority, true
	}
	switch strings.TrimSuffix(fold(text), "priority") {
	case "critical", "blocker", "urgent", "highest", "veryhigh", "top":
		return 0, true
	case "high", "must", "musthave", "major", "important", "required":
		return 1, true
	case "medium", "med", "mid", "normal", "moderate", "should", "shouldhave":
		return 2, true
	case "low", "minor", "could", "couldhave", "nicetohave", "optional":
		return 3, true
	case "lowest", "verylow", "trivial", "wont", "wonthave":
		return 4, true
	}
	return noPriority, meansNothing(text)
}

// meansNothing is true for what people write in a field that does not apply.
func meansNothing(text string) bool {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "", "-", "none", "n/a", "null", "tbd":
		return true
	}
	return false
}
