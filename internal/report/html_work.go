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
	Changes                 changeList
}

type changeList struct {
	Size      string
	Facts     []fact
	Files     []fileDiff
	MoreFiles int
}

type fileDiff struct {
	Path, About string
	Lines       []diffLine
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

func newWorkSections(view loop.View, work Work) (sections workSections) {
	cutter := &diffCutter{loopFlag: view.LoopFlag}
	for _, test := range work.changedTests() {
		cutter.add(&sections.Tests, test.File, test.item)
	}
	if view.Queue != nil {
		sections.Progress = joined(" · ", queueText(view.Queue), work.size())
	}
	for _, item := range work.Items {
		sections.Items = append(sections.Items, newItemRow(item, cutter.list(item.Changes, item.ID)))
	}
	rest := work.outsideItems()
	if len(rest.Files)+len(rest.Commits) > 0 || rest.Note != "" && len(work.Items) == 0 {
		sections.Rest = new(cutter.list(rest, ""))
	}
	return sections
}

func newItemRow(item Item, changes changeList) itemRow {
	basis, worth := item.basis()
	t := cmp.Or(map[string]tone{"done": worth, "residual": bad}[item.Outcome], plain)
	passes := make([]string, len(item.Passes))
	for i, pass := range item.Passes {
		passes[i] = strconv.Itoa(pass)
	}
	facts := nonEmpty(fact{"Attempts", strconv.Itoa(item.Attempts)},
		fact{"Passes", joined("; ", loop.List(passes), item.sharing())})
	for _, doubt := range item.Doubts {
		facts = append(facts, fact{"Doubt", doubt})
	}
	changes.Facts = slices.Concat(facts, changes.Facts)
	return itemRow{
		ID: item.ID, Title: item.Title, Why: cmp.Or(item.Cause, basis),
		Figures: joined(" · ", changes.Size, item.time(), item.spend()),
		Outcome: badge{t, outcomeOf(item.ItemView)}, Changes: changes,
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

// list has the changes of the item with an id, or those of no item.
func (c *diffCutter) list(changes Changes, item string) changeList {
	list := changeList{Size: changes.size(), Facts: commitFacts(changes)}
	for _, file := range changes.Files {
		c.add(&list, file, item)
	}
	return list
}

func (c *diffCutter) add(list *changeList, file File, item string) {
	if len(list.Files) >= mostFilesListed {
		list.MoreFiles++
		return
	}
	diff := fileDiff{
		Path: file.Path, About: joined(" · ", item, file.Kind, file.size()), Command: diffCommand(item) + c.loopFlag,
	}
	for kind, line := range diffLines(file.Patch) {
		switch {
		case kind == headerLine && saysNothingNew(line):
		case len(diff.Lines) >= mostLinesOfFile || c.bytesUsed >= mostDiffBytes:
			diff.MoreLines++
		default:
			if len(line) > longestLine {
				line = strings.ToValidUTF8(line[:longestLine], "") + "…"
			}
			code := html.EscapeString(visibleCode(line))
			diff.Lines = append(diff.Lines, diffLine{kind, template.HTML(code)})
			c.bytesUsed += len(code) + markupPerLine
		}
	}
	list.Files = append(list.Files, diff)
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

// saysNothingNew is true of the header lines that only repeat a file's name and kind.
func saysNothingNew(line string) bool {
	first, _, _ := strings.Cut(line, " ")
	return slices.Contains([]string{"diff", "index", "---", "+++", "similarity"}, first) ||
		strings.HasSuffix(line, " file mode 100644")
}
