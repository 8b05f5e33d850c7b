package host

import (
	"bytes"
	"io"
	"os"
	"time"

	"github.com/tidwall/gjson"
)

// Began returns when an event's conversation started, going by the first time in its transcript.
// It is zero if that cannot be told.
func Began(event Event) time.Time {
	// OpenCode has no transcript, so its plugin says.
	if millis := gjson.GetBytes(event.Payload, "session_began").Int(); millis > 0 {
		return time.UnixMilli(millis)
	}
	if info, err := os.Stat(event.Transcript); err != nil || !info.Mode().IsRegular() {
		return time.Time{}
	}
	file, err := os.Open(event.Transcript)
	if err != nil {
		return time.Time{}
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, 256<<10))
	for _, key := range []string{`"startTime"`, `"timestamp"`} {
		_, rest, _ := bytes.Cut(head, []byte(key))
		text, _, _ := bytes.Cut(bytes.TrimLeft(rest, `: "`), []byte(`"`))
		if began, err := time.Parse(time.RFC3339, string(text)); err == nil {
			return began
		}
	}
	return time.Time{}
}
