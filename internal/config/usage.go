package config

import (
	"fmt"
	"strings"
)

// Usage lists the flags that most people need and then, if all is set, the rest in groups.
func Usage(all bool) string {
	var common, rest strings.Builder
	for _, row := range loopOptions() {
		if row.group != "" {
			rest.WriteString("\n" + row.group + ":\n")
		}
		if row.common {
			common.WriteString(row.helpLine(25))
		} else {
			rest.WriteString(row.helpLine(25))
		}
	}
	if !all {
		rest.Reset()
	}
	return "Flags:\n" + common.String() + rest.String()
}

// RunUsage lists the flags that only run and merge take.
func RunUsage() string {
	var lines strings.Builder
	for _, row := range allOptions()[len(loopOptions()):] {
		lines.WriteString(row.helpLine(19))
	}
	return lines.String()
}

func (f *option) helpLine(width int) string {
	help := f.help
	if f.repeats {
		help += " (repeatable)"
	}
	return fmt.Sprintf("  %-*s  %s\n", width, strings.TrimSpace("--"+f.name+" "+f.value), help)
}
