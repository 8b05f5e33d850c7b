package mutant

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
)

// line is one of a source. code is the same, masked.
type line struct{ text, code, language string }

// faults each return the line with a fault of their kind, or nothing if it has no place for one.
var faults = []func(line) string{wrongResult, wrongComparison, wrongOperator, wrongNumber, wrongText, noStatement}

// swap replaces the group of a pattern's first match.
func (l line) swap(pattern *regexp.Regexp, with func(string) string) string {
	at := pattern.FindStringSubmatchIndex(l.code)
	if at == nil {
		return ""
	}
	if at[2] < 0 {
		at = at[2:]
	}
	return l.text[:at[2]] + with(l.text[at[2]:at[3]]) + l.text[at[3]:]
}

var opposites = map[string]string{
	"==": "!=", "!=": "==", "===": "!==", "!==": "===", "<": ">=", ">=": "<", ">": "<=", "<=": ">",
	"-eq": "-ne", "-ne": "-eq", "-lt": "-ge", "-ge": "-lt", "-gt": "-le", "-le": "-gt",
	"+": "-", "-": "+", "*": "+", "/": "*", "%": "*",
	"+=": "-=", "-=": "+=", "true": "false", "false": "true", "True": "False", "False": "True",
}

func opposite(word string) string { return opposites[word] }

var (
	comparison = text.Pattern(` (===?|!==?|<=?|>=?|-eq|-ne|-lt|-ge|-gt|-le) `)
	condition  = text.Pattern(`^\s*(?:\} else |el)?if (.+?)\s*(?::|\{)\s*$`)
	arithmetic = text.Pattern(`[\w)\]] ([-+]=|[-+*/%]) [\w(]|[\w)\]]([-+*/%])[\w(]`)
	logic      = text.Pattern(`\b(true|false|True|False)\b`)
	number     = text.Pattern(`(?:^|[^\w.$&])(\d{1,9})(?:[^\w>]|$)`)
	quoted     = text.Pattern("(?:^|[^\"'])[\"'`](\\.*)[\"'`](?:[^\"']|$)")
	returned   = text.Pattern(`^\s*return (\S(?:.*[^\s,;({\[])?);?\s*$`)
	goFunction = text.Pattern(`^func (?:\([^)]*\) )?\w+(?:\[.*\])?\(.*?\) (\(.*\)|[^\s()]+) (\{)`)
	rsFunction = text.Pattern(`\bfn .*-> .*?(\{)`)
	statement  = text.Pattern(`^\s*((?:await )?[\w$@]+(?:(?:\.|->)\w+|\[[^\]]*\])+` +
		`(?: [-+|]?= .*[^\s,({\[]|\(.*\);?))\s*$`)
	jump = text.Pattern(`^\s*((?:continue|break|fallthrough);?)\s*$`)
)

func wrongComparison(l line) string {
	// In a shell these are redirections, and in most languages their opposites need spaces around them.
	compares := l.language != "sh" || strings.Contains(l.code, "[ ")
	if changed := l.swap(comparison(), opposite); changed != "" && compares {
		return changed
	}
	return l.swap(condition(), func(test string) string {
		if l.language == "py" {
			return "not (" + test + ")"
		}
		return "(!(" + test + "))"
	})
}

func wrongOperator(l line) string {
	// To subtract texts is an error of types.
	hasTexts := l.language == "sh" || strings.ContainsAny(l.code, "\"'`")
	if changed := l.swap(logic(), opposite); changed != "" || hasTexts {
		return changed
	}
	return l.swap(arithmetic(), opposite)
}

func wrongNumber(l line) string {
	return l.swap(number(), func(digits string) string {
		n, _ := strconv.Atoi(digits)
		return strconv.Itoa(n + 1)
	})
}

func wrongText(l line) string {
	if l.language == "sh" {
		return l.swap(printed(), func(command string) string { return command + "x" })
	}
	return l.swap(quoted(), func(content string) string { return content + "x" })
}

var printed = text.Pattern(`\b((?:echo|printf) +)[^-\s]`)

// wrongResult has a function give a value of its type, or any value where types are not checked.
func wrongResult(l line) string {
	switch {
	case l.language == "go":
		results := goFunction().FindStringSubmatchIndex(l.code)
		if results == nil {
			return ""
		}
		values := strings.Split(strings.Trim(l.code[results[2]:results[3]], "()"), ", ")
		for i, result := range values {
			// A pointer is not left nil, which a test of nothing else would notice.
			values[i] = strings.Replace("*new("+result+")", "*new(*", "new(", 1)
		}
		if strings.Contains(strings.Join(values, ""), " ") {
			// The results have names.
			values = nil
		}
		return l.text[:results[5]] + " if true { return " + strings.Join(values, ", ") + " };" + l.text[results[5]:]
	case l.language == "rs":
		return l.swap(rsFunction(), func(string) string { return "{ if true { return Default::default(); }" })
	case shell.Among(l.language, "py js rb php lua") && isComputed(l.code):
		return l.swap(returned(), func(string) string { return "7919" })
	}
	return ""
}

// isComputed reports a line with more than a literal, for which the other faults keep the type.
func isComputed(code string) bool {
	return !literalResult().MatchString(code) && strings.Count(code, "(") == strings.Count(code, ")")
}

var literalResult = text.Pattern(`^\s*return (?:[\s\d.,;"'\[\]{}()` + "`" + `-]*|` +
	`(?i:true|false|none|null|nil|undefined);?)\s*$`)

// noStatement drops a call of a method, an assignment to a field, or a jump.
func noStatement(l line) string {
	nothing := func(string) string {
		if l.language == "py" {
			return "pass"
		}
		return " "
	}
	return cmp.Or(l.swap(statement(), nothing), l.swap(jump(), nothing))
}
