package loop

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestEveryKindHasItsWords(t *testing.T) {
	source, err := os.ReadFile("kinds.go")
	if err != nil {
		t.Fatal(err)
	}
	declared := regexp.MustCompile(`Kind = "(\w+)"`).FindAllStringSubmatch(string(source), -1)
	if len(declared) != len(allSentences) {
		t.Errorf("%d kinds have %d rows", len(declared), len(allSentences))
	}
	known := regexp.MustCompile(`\{(pass|item|command|files|all files|detail|detail\.|quoted|undo|allow|allow file|log)\}`)
	for _, match := range declared {
		row := Kind(match[1]).sentences()
		if row.kind == "" || row.user+row.agent == "" || row.lasts && row.user == "" {
			t.Errorf("%s has no words: %+v", match[1], row)
		}
		if strings.ContainsAny(known.ReplaceAllString(row.user+row.agent, ""), "{}") {
			t.Errorf("%s names an unknown field: %+v", match[1], row)
		}
	}
}

func TestANoticeStaysText(t *testing.T) {
	files := make([]string, 150)
	files[0] = "{undo}"
	stored := Notices{}.With(Notice{Kind: Mixed, Files: files})
	got := State{}.Words().ForUser(stored...)[0]
	if len(stored[0].Files) != filesNamed || !strings.Contains(got, ": {undo}, ") || !strings.HasSuffix(got, " 138 more") {
		t.Errorf("%d files are stored, and it reads %q", len(stored[0].Files), got)
	}
}

func TestEveryNoticeIsRecordedAndTheStateStaysSmall(t *testing.T) {
	s := New(Terms{Patience: new(0)}, Limit{}, noon)
	for pass := 1; pass <= 3*keptOfAKind; pass++ {
		file := fmt.Sprint("file", pass)
		outcome := Advance(s, Evidence{Now: noon, Lost: []string{file}})
		if got := outcome.Record; len(got.Notices.Of(UsersWorkLost)) != 1 || !strings.Contains(got.Warnings[0], file) {
			t.Fatalf("pass %d recorded %+v", pass, got)
		}
		s = outcome.State
	}
	s = Advance(s, Evidence{Now: noon, Notices: Notices{{Kind: SecretCommitted, Files: []string{".env"}}}}).State
	if len(s.Notices) != keptOfAKind+2 || len(s.Notices.Of(MoreInLog)) != 1 || len(s.Notices.Of(SecretCommitted)) != 1 {
		t.Errorf("the ending has %+v", s.Notices)
	}
}
