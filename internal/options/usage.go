package options

import (
	"fmt"
	"strings"
)

// Usage lists the flags that most people need and then, if all is set, the rest in groups.
func Usage(all bool) string {
	var common, rest strings.Builder
	for _, f := range allFlags() {
		if f.group != "" {
			rest.WriteString("\n" + f.group + ":\n")
		}
		section, form := &rest, strings.TrimSpace("--"+f.name+" "+f.value)
		if f.common {
			section = &common
		}
		help := f.help
		if f.repeats {
			help += " (repeatable)"
		}
		fmt.Fprintf(section, "  %-25s  %s\n", form, help)
	}
	if !all {
		rest.Reset()
	}
	return "Flags:\n" + common.String() + rest.String()
}
