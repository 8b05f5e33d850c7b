package report

import (
	"cmp"
	"html"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// The bounds on a page's diffs. Changed tests come first, and so get their share first.
const (
	mostLinesOfFile = 400
	longestLine     = 400
	mostDiffBytes   = 2 << 20
	mostFilesListed = 200
	markupPerLine   = 28
)

// workSections are the parts of the page that have diffs.
type workSections struct {
	Tests changeList
	// Progress is empty without a queue.
	Progress string
	Items    []itemRow
	// Rest is what changed outside any item, or nil if there is nothing to say of that.
	Rest *changeList
}

type itemRow struct {
	ID, Title, Why, Figures string
	Outcome                 badge
	Passes                  []passRow
	// Tried is the work that is not in the files.
	Changes, Tried changeList
}

type changeList struct {
	Size      string
	Facts     []fact
	Files     []fileDiff
	MoreFiles int
}

type fileDiff struct {
	Path, From, About string
	MixesEndings      bool
	Lines             []diffLine
	// MoreLines are left out, and Command shows them.
	MoreLines int
	Command   string
}

type diffLine struct {
	Kind lineKind
	// Code is escaped already, so that its size on the page is known.
	Code template.HTML
}

// diffCutter cuts a page's diffs to their bounds.
type diffCutter struct {
	bytesUsed int
	loopFlag  string
}

func newWorkSections(view View, work Work, passes []passRow) (sections workSections) {
	cutter := &diffCutter{loopFlag: view.LoopFlag}
	for _, test := range work.changedTests() {
		cutter.add(&sections.Tests, test.File, test.item, diffCommand(test.item))
	}
	if view.Queue != nil {
		sections.Progress = joined(" · ", queueText(view.Queue), work.size())
	}
	byNumber := map[int]passRow{}
	for _, pass := range passes {
		byNumber[pass.Number] = pass
	}
	for _, item := range work.Items {
		row := newItemRow(item, cutter.list(item.Changes, diffCommand(item.ID)))
		row.Tried = cutter.list(item.Tried, "ralph-loop diff PASS")
		row.Tried.Facts = append(nonEmpty(fact{"On the branch", item.Branch}), row.Tried.Facts...)
		for _, number := range item.Passes {
			row.Passes = append(row.Passes, byNumber[number])
		}
		sections.Items = append(sections.Items, row)
	}
	rest := work.outsideItems()
	if len(rest.Files)+len(rest.Commits) > 0 || rest.Note != "" && len(work.Items) == 0 {
		sections.Rest = new(cutter.list(rest, diffCommand("")))
	}
	return sections
}

func newItemRow(item Item, changes changeList) itemRow {
	basis, worth := item.basis()
	outcome := badge{worth, item.Outcome}
	switch {
	case item.Question != "":
		outcome, item.Cause = badge{caution, "question"}, item.Question
	case item.Outcome == string(loop.Residual):
		outcome = badge{bad, leftUndone}
	}
	facts := nonEmpty(fact{"Shared", item.sharing()})
	for _, doubt := range item.Doubts {
		facts = append(facts, fact{"Doubt", doubt})
	}
	changes.Facts = slices.Concat(facts, changes.Facts)
	return itemRow{
		ID: item.ID, Title: item.Title, Why: cmp.Or(item.Cause, basis),
		Figures: joined(" · ", changes.Size, item.time(), item.spend()),
		Outcome: outcome, Changes: changes,
	}
}

func commitFacts(changes Changes) (facts []fact) {
	const most = 50
	for i, commit := range changes.Commits[:min(len(changes.Commits), most)] {
		facts = append(facts, fact{Text: "`" + commit.ID + "` " + shorten(commit.Subject)})
		if i == 0 {
			facts[0].Label = strings.TrimPrefix(loop.Count(len(changes.Commits), "Commit"), "1 ")
		}
	}
	return append(facts, nonEmpty(fact{"Note", changes.Note})...)
}

// list takes the command that shows what is cut.
func (c *diffCutter) list(changes Changes, command string) changeList {
	list := changeList{Size: changes.size(), Facts: commitFacts(changes)}
	for _, file := range changes.Files {
		c.add(&list, file, "", command)
	}
	return list
}

func (c *diffCutter) add(list *changeList, file File, item, command string) {
	if len(list.Files) >= mostFilesListed {
		list.MoreFiles++
		return
	}
	diff := fileDiff{
		Path: file.Path, From: file.From, About: joined(" · ", item, file.Kind, file.size()),
		MixesEndings: mixesEndings(file.Patch), Command: command + c.loopFlag,
	}
	var kinds []lineKind
	var lines []string
	for kind, line := range diffLines(file.Patch) {
		if kind == headerLine && strings.HasPrefix(line, "Binary files ") {
			line = "A binary file"
		}
		if kind != headerLine || !saysNothingNew(line) {
			kinds, lines = append(kinds, kind), append(lines, line)
		}
	}
	others := counterparts(kinds, lines)
	for i := 0; i < min(len(lines), mostLinesOfFile) && c.bytesUsed < mostDiffBytes; i++ {
		code := html.EscapeString(visibleCode(aroundChange(lines[i], others[i]), diff.MixesEndings))
		diff.Lines = append(diff.Lines, diffLine{kinds[i], template.HTML(code)})
		c.bytesUsed += len(code) + markupPerLine
	}
	diff.MoreLines = len(lines) - len(diff.Lines)
	list.Files = append(list.Files, diff)
}

// counterparts gives each removed line the added one that takes its place, and the reverse.
func counterparts(kinds []lineKind, lines []string) []string {
	others := make([]string, len(lines))
	var removed []int
	for i, kind := range kinds {
		switch {
		case kind == removedLine:
			removed = append(removed, i)
		case kind == addedLine && len(removed) > 0:
			others[i], others[removed[0]], removed = lines[removed[0]], lines[i], removed[1:]
		case !strings.HasPrefix(lines[i], `\ No newline`):
			removed = nil
		}
	}
	return others
}

// aroundChange cuts a long line to the part where it first differs from another. Both begin with their sign.
func aroundChange(line, other string) string {
	const context = 40
	if len(line) <= longestLine {
		return line
	}
	same := 1
	for same < min(len(line), len(other)) && line[same] == other[same] {
		same++
	}
	if same > longestLine-context {
		line = line[:1] + "…" + strings.ToValidUTF8(line[same-context:], "")
	}
	if len(line) > longestLine {
		line = strings.ToValidUTF8(line[:longestLine], "") + "…"
	}
	return line
}

func diffCommand(item string) string {
	if item == "" {
		return "ralph-loop diff"
	}
	// With a # before it, a number is no pass.
	if _, err := strconv.Atoi(item); err == nil {
		item = "#" + item
	}
	return "ralph-loop diff " + text.ShellWord(item)
}

// saysNothingNew is true of the header lines that only repeat a file's names and kind.
func saysNothingNew(line string) bool {
	first, _, _ := strings.Cut(line, " ")
	return slices.Contains([]string{"diff", "index", "---", "+++", "similarity", "rename"}, first) ||
		strings.HasSuffix(line, " file mode 100644")
}
