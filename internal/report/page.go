package report

import (
	"fmt"
	"html"
	"strings"

	"ralph-loop/internal/text"
)

// markup is HTML of our own making. Any other value is escaped on its way into a page.
type markup string

type page struct {
	strings.Builder
	// diffBytes is how much of it is diffs.
	diffBytes int
	loopFlag  string
}

// add is the only way in: it fills a template's verbs with numbers, markup and escaped text.
func (p *page) add(template markup, values ...any) {
	for i, value := range values {
		switch value.(type) {
		case markup, int, float64:
		default:
			values[i] = html.EscapeString(text.Printable(fmt.Sprint(value)))
		}
	}
	_, _ = fmt.Fprintf(p, string(template), values...)
}

// prose escapes a line, and shows what it has between backticks as code.
func (p *page) prose(text string) markup {
	parts := codeSpans(html.EscapeString(oneLine(text)))
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return markup(strings.Join(parts, ""))
}

func (p *page) badge(t tone, text string) { p.add(`<span class="badge %s">%s</span>`, t, text) }

func (p *page) facts(facts []fact) {
	if len(facts) == 0 {
		return
	}
	p.add("<dl>")
	for _, f := range facts {
		p.add("<dt>%s</dt><dd>%s</dd>", f.label, p.prose(f.text))
	}
	p.add("</dl>\n")
}
