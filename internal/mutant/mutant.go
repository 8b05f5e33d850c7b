// Package mutant puts small faults into the new lines of a source, to find out whether its tests would notice.
// A fault keeps the types of values as they are, so that a test which only calls the code does not.
package mutant

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ralph-loop/internal/project"
	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
)

// Source is a file before and after the work.
type Source struct{ Path, Old, Now string }

// Mutant is a source with one fault.
type Mutant struct {
	Path, Content string
	Line          int
}

// Place is the file and line of the fault.
func (m Mutant) Place() string { return m.Path + ":" + strconv.Itoa(m.Line) }

// candidate is a line that can be given a fault. Lower ranks are tried first.
type candidate struct {
	source  Source
	at      int
	changed string
	rank    int
}

// Pick returns up to most mutants, first those that some tests are likeliest to reach. tests is their new text.
func Pick(sources []Source, tests string, most int) (picked []Mutant) {
	named := map[string]bool{}
	for _, word := range wordsOf(tests) {
		named[word] = true
	}
	var all []candidate
	for _, source := range sources {
		all = append(all, candidatesIn(source, named)...)
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(a.rank, b.rank) })
	for _, c := range all[:min(len(all), most)] {
		lines := strings.Split(c.source.Now, "\n")
		lines[c.at] = c.changed
		picked = append(picked, Mutant{c.source.Path, strings.Join(lines, "\n"), c.at + 1})
	}
	return picked
}

// declaration finds the name of a function, a class, what a module offers, or a method that has no keyword.
var declaration = text.Pattern(`\b(?:def|fn|func|function|class)\s+(?:\([^)]*\)\s*|self\.)?(\w+)|` +
	`^(?:export\s+)?(?:(?:const|let|var)\s+|(?:module\.)?exports\.)?(\w+)\s*(?:=|\(\)\s*\{)|` +
	`^\s*(?:[\w<>\[\]*]+\s+)*\*?(\w+)\([^()]*\)[^=;()]*\{\s*$`)

// declaredName is empty for a line of code that declares none.
func declaredName(code string) string {
	match := declaration().FindStringSubmatch(code)
	// A statement may open a block after a call.
	const statements = "if else for while switch match catch return new go defer function"
	if match == nil || match[3] != "" && shell.Among(wordsOf(code)[0], statements) {
		return ""
	}
	return match[1] + match[2] + match[3]
}

// UseNewName reports whether the new text of some tests names something that the work has declared.
func UseNewName(sources []Source, tests string) bool {
	named := wordsOf(tests)
	for _, source := range sources {
		language, old := project.Language(source.Path), wordsOf(source.Old)
		if language == "" {
			continue
		}
		for code := range strings.Lines(Masked(source.Now, language)) {
			if name := declaredName(code); slices.Contains(named, name) && !slices.Contains(old, name) {
				return true
			}
		}
	}
	return false
}

func wordsOf(code string) []string {
	inNoWord := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	return strings.FieldsFunc(code, inNoWord)
}

// leftAlone are the lines in which a fault would stop the build or the program, and show nothing.
var leftAlone = text.Pattern(`^\s*(?:(?:import|from|package|use|using|require|require_relative|include|for|while|` +
	`type|interface|extern)\b|export\s+(?:type|interface|\*|\{)|[#@]|__all__)|\brequire\(`)

func candidatesIn(source Source, named map[string]bool) (all []candidate) {
	language := project.Language(source.Path)
	if language == "" {
		return nil
	}
	lines, code := strings.Split(source.Now, "\n"), strings.Split(Masked(source.Now, language), "\n")
	isOld := map[string]bool{}
	for _, word := range wordsOf(source.Old) {
		isOld[word] = true
	}
	// uses counts the candidates of each kind, so that the few which are tried differ.
	uses := make([]int, len(faults))
	for _, at := range NewLines(source.Old, lines) {
		if leftAlone().MatchString(code[at]) {
			continue
		}
		distance := 2
		for _, around := range append(Enclosing(code, at), at) {
			if name := declaredName(code[around]); named[name] {
				distance = min(distance, 1)
				if !isOld[name] {
					distance = 0
				}
			}
		}
		for kind, fault := range faults {
			if changed := fault(line{lines[at], code[at], language}); changed != "" {
				const perDistance = 3
				all = append(all, candidate{source, at, changed, (distance*perDistance+uses[kind])*len(faults) + kind})
				uses[kind]++
			}
		}
	}
	return all
}
