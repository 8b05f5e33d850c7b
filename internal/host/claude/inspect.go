package claude

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
)

const (
	// turnGap is the longest stretch of a turn in which no line is expected to carry its id.
	turnGap = 192 << 10
	// mostHeld bounds the messages that are tracked in the host's queue.
	mostHeld = 32
)

// position is what one stop tells the next about the transcript.
type position struct {
	// offset is the end of what was read, and tail a digest of the bytes before it: a file that was
	// replaced does not match.
	offset, tail int64
	// turn and message are digests of that stop's turn id and last message.
	turn, message int64
	// queued holds the offset of each enqueue record that was still waiting.
	queued []int64
}

// readPosition returns the position that text names, if it fits this transcript.
func readPosition(t *host.Transcript, text string) (position, bool) {
	numbers := host.ReadPosition(text)
	if len(numbers) < 4 || len(numbers) > 4+mostHeld || numbers[0] > t.Size || numbers[1] != tailDigest(t, numbers[0]) {
		return position{}, false
	}
	return position{numbers[0], numbers[1], numbers[2], numbers[3], numbers[4:]}, true
}

func tailDigest(t *host.Transcript, offset int64) int64 {
	return host.Digest(t.Read(nil, max(offset-512, 0), offset))
}

func (adapter) Inspect(stop host.Event, since string) host.Pass {
	given := gjson.GetBytes(stop.Payload, "last_assistant_message")
	pass := host.Pass{Message: given.Str}
	t, err := host.OpenTranscript(stop.Transcript)
	if err != nil {
		return pass
	}
	defer t.Close()

	before, resumed := readPosition(t, since)
	now := position{offset: before.offset}
	now.turn, now.message = host.Digest([]byte(stop.Turn)), host.Digest([]byte(given.Str))
	scan := scanner{}
	if !resumed {
		now.offset = turnStart(t, stop.Turn)
	}
	if !resumed || now.turn != before.turn {
		scan.awaitedTurn = []byte(stop.Turn)
	}
	scan.recall(t, before.queued)
	for record := range t.Forward(max(now.offset, t.Size-host.MostRead)) {
		scan.read(record)
		now.offset = record.End
	}

	if given.Type != gjson.String {
		blocks := lastMessage(t, max(before.offset, t.Size-host.MostRead))
		// The pass before may have been written only after its stop, and this one not yet.
		stale := resumed && scan.stops == 0 && len(blocks) > 0 &&
			host.Digest([]byte(strings.TrimSpace(blocks[len(blocks)-1]))) == before.message
		if !stale && !scan.inEarlierTurn {
			pass.Message = strings.Join(blocks, "\n\n")
		}
	}
	for _, message := range scan.queue {
		now.queued = append(now.queued, message.offset)
		if message.typed() {
			pass.Held = append(pass.Held, message.text)
		} else if isNotification(message.text) && !scan.inEarlierTurn {
			id := host.Position(message.offset, host.Digest([]byte(message.text)))
			pass.News = append(pass.News, loop.Background{ID: id, Text: message.text})
		}
	}
	if scan.wokenAfterEsc {
		pass.Halted = "it was interrupted"
	}
	now.tail = tailDigest(t, now.offset)
	pass.BlockCap, pass.UsedTool, pass.AfterTool = blockCap(), scan.usedTool, scan.stopsAfterTool
	pass.Position = host.Position(append([]int64{now.offset, now.tail, now.turn, now.message}, now.queued...)...)
	return pass
}

func blockCap() int {
	limit, err := strconv.Atoi(strings.TrimSpace(os.Getenv(BlockCapVariable)))
	if err != nil {
		return defaultBlockCap
	}
	return max(limit, 0)
}

// turnStart returns an offset at or before the start of a turn. It walks back while the user's
// lines, tool results included, carry the turn's id.
func turnStart(t *host.Transcript, turn string) int64 {
	start := max(t.Size-host.ChunkSize, 0)
	if turn == "" {
		return start
	}
	var chunk []byte
	for at := t.Size; at > max(start-turnGap, t.Size-host.MostRead, 0); {
		base := max(at-host.ChunkSize, 0)
		// Chunks overlap, so that an id is not lost between two.
		chunk = t.Read(chunk, base, min(at+256, t.Size))
		at = base
		if !bytes.Contains(chunk, []byte(`ype":"user"`)) {
			continue
		}
		if !bytes.Contains(chunk, []byte(turn)) {
			return max(base-256, 0)
		}
		start = max(base-256, 0)
	}
	return start
}

// lastMessage returns the text blocks of the main agent's message, if the transcript ends with
// one after floor. The host writes a line for each block.
func lastMessage(t *host.Transcript, floor int64) []string {
	var blocks []string
	var id string
	size := 0
	for record := range t.Backward(floor) {
		fields := gjson.ParseBytes(record.Text)
		speaker := speakerOf(fields)
		if fields.Get("isSidechain").Bool() || speaker == "" && !endsPass(fields) {
			continue
		}
		own := fields.Get("message.id").Str
		if speaker != "assistant" || fields.Get("isApiErrorMessage").Bool() || id != "" && own != id {
			break
		}
		content := fields.Get("message.content")
		if content.Type == gjson.String {
			blocks = append(blocks, content.Str)
		}
		for _, block := range slices.Backward(content.Array()) {
			switch block.Get("type").Str {
			case "text":
				blocks = append(blocks, block.Get("text").Str)
			case "tool_use":
				// The agent goes on after a tool call, so its last message is not written yet.
				return nil
			}
		}
		id, size = own, size+len(record.Text)
		if id == "" || size > host.LongestLine {
			break
		}
	}
	slices.Reverse(blocks)
	return blocks
}

// finalFailure names the API error that a conversation ends with, and is empty if it ends otherwise.
func finalFailure(transcript string) string {
	for fields := range host.NewestFirst(transcript, turnGap) {
		switch {
		case fields.Get("isSidechain").Bool() || speakerOf(fields) == "":
		case fields.Get("isApiErrorMessage").Bool():
			return failureCause(fields.Get("error").Str)
		default:
			return ""
		}
	}
	return ""
}

// speakerOf returns "user" or "assistant" for a line of the conversation, and "" for the host's
// other records, some of which hold copies of messages.
func speakerOf(fields gjson.Result) string {
	speaker := fields.Get("type").Str
	if speaker == "" {
		speaker = fields.Get("message.role").Str
	}
	if speaker == "user" || speaker == "assistant" {
		return speaker
	}
	return ""
}

func endsPass(fields gjson.Result) bool {
	return fields.Get("subtype").Str == "stop_hook_summary"
}
