package state

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"strconv"

	"ralph-loop/internal/jsondoc"
)

const (
	// passesPerFile lets the oldest messages go as the oldest logs do.
	passesPerFile = 50
	// longestKept bounds each message. Of a longer one the start and the end are kept.
	longestKept = 1 << 20
)

// Messages are what the agent was sent for a pass, and what it answered.
type Messages struct {
	Pass   int    `json:"pass"`
	Prompt string `json:"prompt,omitempty"`
	Reply  string `json:"reply,omitempty"`
}

func messagesName(loopID string, pass int) string {
	return path.Join(ownFolder, loopID, "pass-messages-"+strconv.Itoa(pass/passesPerFile)+".log")
}

// KeepMessages stores those that are not empty. They decide nothing, so a failure is not reported.
func (s *Store) KeepMessages(loopID string, all ...Messages) {
	shorten := func(text string) string {
		if len(text) <= longestKept {
			return text
		}
		return text[:longestKept/2] + "\n[too long to keep whole]\n" + text[len(text)-longestKept/2:]
	}
	newFile := false
	_ = s.inFolder(func(root *os.Root) error {
		for _, m := range all {
			if m.Prompt == "" && m.Reply == "" {
				continue
			}
			m.Prompt, m.Reply, newFile = shorten(m.Prompt), shorten(m.Reply), m.Pass%passesPerFile == 0
			name := messagesName(loopID, m.Pass)
			line, _ := jsondoc.Encode(m, "")
			removePlanted(root, name)
			_ = appendOwn(root, name, line)
		}
		return nil
	})
	if newFile {
		s.TrimLogs(loopID, "pass-"+strconv.Itoa(all[0].Pass)+"-")
	}
}

// MessagesOf returns a pass's latest prompt and reply. Either is empty if it was not kept.
func (s *Store) MessagesOf(loopID string, pass int) Messages {
	found := Messages{Pass: pass}
	_ = s.scanOwn(messagesName(loopID, pass), func(file *os.File, size int64) error {
		return lastLine(file, size, func(line []byte) bool {
			var m Messages
			if json.Unmarshal(line, &m) == nil && m.Pass == pass {
				found.Prompt, found.Reply = cmp.Or(found.Prompt, m.Prompt), cmp.Or(found.Reply, m.Reply)
			}
			return found.Prompt != "" && found.Reply != ""
		})
	})
	return found
}
