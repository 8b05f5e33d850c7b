package report

import (
	"cmp"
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
)

// firstLook has what a reader should see before they trust the rest.
func (p *page) firstLook(view loop.View, work Work) {
	tests := work.changedTests()
	if len(view.Doubts) > 0 {
		p.add(`<section><h2>Doubts</h2><div class="card doubts"><ul>`)
		for _, doubt := range view.Doubts {
			p.add("<li>%s</li>", p.prose(loop.Sentence(doubt)))
		}
		p.add("</ul></div></section>\n")
	}
	if len(tests) == 0 {
		return
	}
	p.add(`<section><h2>Changed tests <small>they were there before</small></h2><div class="card passes">`)
	for _, test := range tests[:min(len(tests), mostFilesListed)] {
		p.file(test.File, test.item)
	}
	p.moreFiles(len(tests))
	p.add("</div></section>\n")
}

func (p *page) work(view loop.View, work Work) {
	if view.Queue != nil {
		p.add(`<section><h2>Queue <small>%s</small></h2><div class="card passes">`,
			joined(" · ", queueText(view.Queue), work.size()))
		for _, item := range work.Items {
			p.item(item)
		}
		p.add("</div></section>\n")
	}
	heading, rest := "Changes", work.outsideItems()
	if len(rest.Files)+len(rest.Commits) == 0 && (rest.Note == "" || len(work.Items) > 0) {
		return
	}
	if len(work.Items) > 0 {
		heading = "Changes outside any item"
	}
	p.add(`<section><h2>%s <small>%s</small></h2><div class="card">`, heading, rest.size())
	p.facts(commitFacts(rest))
	p.files(rest, "")
	p.add("</div></section>\n")
}

func commitFacts(changes Changes) (facts []fact) {
	const most = 50
	for i, commit := range changes.Commits[:min(len(changes.Commits), most)] {
		facts = append(facts, fact{text: "`" + commit.ID + "` " + text.OneLine(commit.Subject, 2*longestTitle)})
		if i == 0 {
			facts[0].label = strings.TrimPrefix(loop.Count(len(changes.Commits), "Commit"), "1 ")
		}
	}
	return append(facts, nonEmpty(fact{"Note", changes.Note})...)
}

func (p *page) item(item Item) {
	basis, worth := item.basis()
	t := cmp.Or(map[string]tone{"done": worth, "residual": bad}[item.Outcome], plain)
	p.add(`<details class="item"><summary><b>%s</b><span class="title">%s<small>%s</small></span>`,
		item.ID, text.OneLine(item.Title, 2*longestTitle), p.prose(cmp.Or(item.Cause, basis)))
	p.add(`<small class="figures">%s</small>`, joined(" · ", item.size(), item.time(), item.spend()))
	p.badge(t, outcomeOf(item.ItemView))
	p.add("</summary><div>")
	passes := make([]string, len(item.Passes))
	for i, pass := range item.Passes {
		passes[i] = strconv.Itoa(pass)
	}
	facts := nonEmpty(fact{"Attempts", strconv.Itoa(item.Attempts)},
		fact{"Passes", joined("; ", loop.List(passes), item.sharing())})
	for _, doubt := range item.Doubts {
		facts = append(facts, fact{"Doubt", doubt})
	}
	p.facts(slices.Concat(facts, commitFacts(item.Changes)))
	p.files(item.Changes, item.ID)
	p.add("</div></details>\n")
}

// files lists the changes of the item with an id, or those of no item.
func (p *page) files(changes Changes, id string) {
	if len(changes.Files) == 0 {
		return
	}
	p.add(`<div class="diffs">`)
	for _, file := range changes.Files[:min(len(changes.Files), mostFilesListed)] {
		p.file(file, id)
	}
	p.moreFiles(len(changes.Files))
	p.add("</div>")
}

func (p *page) moreFiles(count int) {
	if count > mostFilesListed {
		p.add(`<p class="cut">and %s</p>`, loop.Count(count-mostFilesListed, "more file"))
	}
}

func (p *page) file(file File, item string) {
	p.add(`<details class="file"><summary><code class="said">%s</code><small>%s</small></summary>`,
		text.Visible(file.Path), joined(" · ", item, file.Kind, file.size()))
	lines, left, start := 0, 0, p.Len()
	p.add(`<pre class="diff">`)
	for kind, line := range diffLines(file.Patch) {
		switch {
		case kind == headerLine && saysNothingNew(line):
		case lines >= mostLinesOfFile || p.diffBytes+p.Len()-start >= mostDiffBytes:
			left++
		default:
			if lines++; len(line) > longestLine {
				line = strings.ToValidUTF8(line[:longestLine], "") + "…"
			}
			p.add(`<span class="%s">%s`+"\n</span>", kind, visibleCode(line))
		}
	}
	p.add("</pre>")
	p.diffBytes += p.Len() - start
	command := "ralph-loop diff"
	if item != "" {
		// With a # before it, a number is no pass.
		if _, err := strconv.Atoi(item); err == nil {
			item = "#" + item
		}
		command += " " + text.ShellWord(item)
	}
	command += p.loopFlag
	if left > 0 {
		p.add(`<p class="cut">%s, which <code>%s</code> shows.</p>`, loop.Count(left, "more line"), command)
	} else if lines == 0 {
		p.add(`<p class="cut">There are no lines to show.</p>`)
	}
	p.add("</details>\n")
}

// saysNothingNew is true of the header lines that only repeat a file's name and kind.
func saysNothingNew(line string) bool {
	first, _, _ := strings.Cut(line, " ")
	return slices.Contains([]string{"diff", "index", "---", "+++", "similarity"}, first) ||
		strings.HasSuffix(line, " file mode 100644")
}
