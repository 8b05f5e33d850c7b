package config

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var renew = flag.Bool("renew", false, "write the table of options into the manual's reference")

const (
	referencePage  = "../../docs/reference.md"
	generatedBegin = "<!-- Generated from internal/config/table.go. -->\n"
	generatedEnd   = "<!-- End of the generated part. -->\n"
)

func TestTheReferenceHasEveryFlag(t *testing.T) {
	page, err := os.ReadFile(referencePage)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, begins := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), generatedBegin)
	shown, after, ends := strings.Cut(rest, generatedEnd)
	if !begins || !ends {
		t.Fatalf("docs/reference.md needs these lines around its flags:\n%s%s", generatedBegin, generatedEnd)
	}
	switch want := flagTables(); {
	case *renew:
		if err := os.WriteFile(referencePage, []byte(before+generatedBegin+want+generatedEnd+after), 0o644); err != nil {
			t.Fatal(err)
		}
	case shown != want:
		t.Error("docs/reference.md is behind the table of options. Run: go test ./internal/config -run Reference -renew")
	}
}

// flagTables is the table of options in Markdown, with a table for each group.
func flagTables() string {
	var out strings.Builder
	for _, row := range allOptions() {
		if row.group != "" {
			fmt.Fprintf(&out, "\n| %s | | |\n|---|---|---|\n", row.group)
		}
		var marks []string
		if row.onResume {
			marks = append(marks, "resume")
		}
		if row.oneCall {
			marks = append(marks, "once")
		}
		if row.guards {
			marks = append(marks, "guard")
		}
		shown := row.flag()
		fmt.Fprintf(&out, "| `%s` | %s | %s |\n", shown.Typed(), shown.Help, strings.Join(marks, ", "))
	}
	return out.String() + "\n"
}
