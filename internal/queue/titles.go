package queue

import (
	"slices"
	"strings"
	"unicode"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// What the words of a heading or a line say: its id, and the part that it plays in a plan.

var (
	// letteredID is "US-1" or "B2.1", and numbering is "3", "1.2" or "2a".
	letteredID = text.Pattern(`^[A-Z-]+[\d.][\d.-]*$`)
	numbering  = text.Pattern(`^\d[\d.]*[A-Za-z]?$`)
	// numberedWord is the "User Story 2a" of "User Story 2a - Lid".
	numberedWord = text.Pattern(`^(\D+)\d[A-Za-z\d.-]*`)
)

// entryFor makes an item of a line, with the id that it starts with.
func entryFor(title string, line int) entry {
	item := loop.Item{Title: title, Line: line}
	if id, rest := cutMarkedID(title); id != "" {
		item.ID, item.Title = id, rest
	} else if id, rest := cutBareID(title); id != "" {
		item.ID, item.Title, item.ByWording = id, rest, true
	}
	return entry{Item: item}
}

func cutWord(s string) (first, rest string) {
	if at := strings.IndexFunc(s, unicode.IsSpace); at >= 0 {
		return s[:at], strings.TrimSpace(s[at:])
	}
	return s, ""
}

// cutMarkedID reads "US-1: text", "[US-1] text" and "**US-1** text".
func cutMarkedID(title string) (id, rest string) {
	first, rest := cutWord(strings.Trim(title, "~"))
	id = strings.Trim(first, "*[]:")
	if id != first && rest != "" && letteredID().MatchString(id) {
		return id, rest
	}
	return "", title
}

// cutBareID reads "T002 text" and "1.2 text". Such numbers change when a task is put in before them.
func cutBareID(title string) (id, rest string) {
	first, rest := cutWord(strings.Trim(title, "~"))
	id = strings.Trim(first, "*.:")
	number, lettered := strings.CutPrefix(id, "T")
	if !numbering().MatchString(number) || !lettered && !strings.Contains(number, ".") || rest == "" {
		return "", title
	}
	if strings.HasPrefix(first, "**") && !strings.HasSuffix(strings.TrimRight(first, ".:"), "**") {
		rest = "**" + rest
	}
	return id, rest
}

// plain is a title without its emphasis, and without the signs that it starts with.
func plain(title string) string {
	for _, emphasis := range []string{"**", "__", "~~"} {
		title = strings.ReplaceAll(title, emphasis, "")
	}
	return withoutSigns(strings.ReplaceAll(title, "\u00a0", " "))
}

func withoutSigns(title string) string {
	return strings.TrimSpace(strings.TrimLeftFunc(title, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}))
}

// role is the part that a heading plays.
type role int

const (
	// other is a heading such as "High priority", and group one such as "Phase 2". Their boxes are items.
	other role = iota
	group
	// numbered is "1.2 Lid", and step is "Step 2", or an id that may be no task's, such as "FR-2".
	numbered
	step
	task
	// The boxes under these are no items.
	criteria
	manual
	unwanted
)

const (
	taskWords = " task story userstory us iteration ticket issue bug t subtask " +
		"任务 タスク tarea tarefa tâche aufgabe задача "
	stepWords  = " step feature fix item "
	groupWords = " phase stage milestone sprint epic wave week day tier part chunk batch priority release version " +
		"p m v q e 阶段 フェーズ fase "
)

// roleOf reads a heading or a label. A task, a step, a group and a numbered heading have an id.
func roleOf(heading string) (r role, id, rest string) {
	heading = plain(heading)
	var number, name string
	first, after := cutWord(heading)
	if first = strings.TrimRight(first, ".):"); numbering().MatchString(first) && after != "" {
		number, name, heading = first, after, withoutSigns(after)
	}
	if word, id, rest := cutNumberedWord(heading); id != "" {
		switch {
		case id == "E2E" || id == "P2P":
		case among(groupWords, word) && (len(word) > 1 || !strings.Contains(id, "-") || word == "v" || word == "q"):
			return group, id, rest
		case among(taskWords, word):
			return task, id, rest
		case among(stepWords, word) || strings.Contains(id, "-") && id == strings.ToUpper(id) && rest != "":
			return step, id, rest
		}
	}
	if r = roleOfWords(heading); r == other && number != "" {
		return numbered, number, name
	}
	return r, "", heading
}

// cutNumberedWord reads "Task 3: Lid", "User Story 2 - Lid" and "US-001 Lid". word is folded.
func cutNumberedWord(heading string) (word, id, rest string) {
	match := numberedWord().FindStringSubmatch(heading)
	if match == nil || len(match[1]) > len("User Story #")+len("-FRONTEND") {
		return "", "", heading
	}
	id, word = match[0], match[1]
	// In "Task A1" and "US-UI-01" the first word says what it is.
	if first, more, _ := strings.Cut(strings.Replace(word, "-", " ", 1), " "); more == strings.ToUpper(more) {
		word = first
	}
	return fold(word), strings.TrimRight(id, ".-"), strings.TrimLeft(heading[len(id):], " \t:：.)]-–—")
}

var (
	workHeading = text.Pattern(`(?i)\b(tasks?|to.?dos?|backlog|steps|implementation|phases|stages|milestones|roadmap|` +
		`priority|plan|work|changes|fixes|progress)\b|任务|タスク|tarea|tarefa`)
	otherHeading = text.Pattern(`(?i)test|verif|valid|review|rollback|note|detail|future|decision|consider`)
)

// namesWork is true for a heading such as "Tasks" or "Implementation order".
func namesWork(heading string) bool {
	return workHeading().MatchString(heading) && !otherHeading().MatchString(heading)
}

func startsWithAny(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func roleOfWords(heading string) role {
	name := fold(heading)
	starts := func(prefixes ...string) bool { return startsWithAny(name, prefixes...) }
	switch {
	case name == "manual" || strings.Contains(strings.ToLower(heading), "(manual"),
		starts("postcompletion", "manualtest", "manualverif", "manualvalid", "manualstep", "manualcheck", "manualqa",
			"manualtask", "manualfollow", "manualaction", "manualsmoke", "manualaccept"):
		return manual
	case name == "acceptance" || starts("definitionofdone", "donewhen", "successmetrics"),
		strings.HasSuffix(name, "criteria") && len(strings.Fields(heading)) <= 3 && !starts("verify", "check"),
		starts("successcriteria", "acceptancecriteria", "验收标准", "成功标准", "受け入れ基準", "criteriosdeaceptaci"):
		return criteria
	case strings.Contains(name, "outofscope") || strings.Contains(name, "notinscope"),
		starts("nongoals", "notplanned", "wontdo"):
		return unwanted
	}
	return other
}
