package host

import (
	"bytes"
	"hash/fnv"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	claudeDefaultBlockCap = 8
	// claudeFarthest is the most of a transcript that one stop reads.
	claudeFarthest = 64 << 20
	// claudeTurnGap is the longest stretch of a turn in which no line is expected to carry its id.
	claudeTurnGap = 192 << 10
	// claudeMostHeld bounds the messages that are tracked in the host's queue.
	claudeMostHeld = 32
)

// claudePosition is what one stop tells the next about the transcript.
type claudePosition struct {
	// offset is the end of what was read, and seal a digest of the bytes before it: a file that was
	// replaced does not match.
	offset, seal int64
	// turn and message are digests of that stop's turn id and last message.
	turn, message int64
	// queued holds the offset of each enqueue record that was still waiting.
	queued []int64
}

func (p claudePosition) String() string {
	text := make([]byte, 0, 48)
	for _, number := range append([]int64{p.offset, p.seal, p.turn, p.message}, p.queued...) {
		text = append(strconv.AppendInt(text, number, 36), '.')
	}
	return string(text[:len(text)-1])
}

// claudeResume returns the position that text names, if it fits this transcript.
func claudeResume(t *transcript, text string) (claudePosition, bool) {
	var numbers []int64
	for field := range strings.SplitSeq(text, ".") {
		number, err := strconv.ParseInt(field, 36, 64)
		if err != nil || number < 0 || len(numbers) == 4+claudeMostHeld {
			return claudePosition{}, false
		}
		numbers = append(numbers, number)
	}
	if len(numbers) < 4 || numbers[0] > t.size || numbers[1] != claudeSeal(t, numbers[0]) {
		return claudePosition{}, false
	}
	return claudePosition{numbers[0], numbers[1], numbers[2], numbers[3], numbers[4:]}, true
}

func claudeSeal(t *transcript, offset int64) int64 {
	return digest(t.read(nil, max(offset-512, 0), offset))
}

func digest(data []byte) int64 {
	hash := fnv.New32a()
	_, _ = hash.Write(data)
	return int64(hash.Sum32())
}

func (claude) Inspect(stop Event, since string) Pass {
	given := gjson.GetBytes(stop.Payload, "last_assistant_message")
	pass := Pass{Message: given.Str}
	t, err := openTranscript(stop.Transcript)
	if err != nil {
		return pass
	}
	defer t.close()

	before, resumed := claudeResume(t, since)
	now := claudePosition{offset: before.offset, turn: digest([]byte(stop.Turn)), message: digest([]byte(given.Str))}
	scan := claudeScan{}
	if !resumed {
		now.offset = claudeTurnStart(t, stop.Turn)
	}
	if !resumed || now.turn != before.turn {
		scan.awaitedTurn = []byte(stop.Turn)
	}
	scan.recall(t, before.queued)
	for record := range t.forward(max(now.offset, t.size-claudeFarthest)) {
		scan.read(record)
		now.offset = record.End
	}

	if given.Type != gjson.String {
		blocks := claudeLastMessage(t, max(before.offset, t.size-claudeFarthest))
		// The pass before may have been written only after its stop, and this one not yet.
		stale := resumed && scan.stops == 0 && len(blocks) > 0 &&
			digest([]byte(strings.TrimSpace(blocks[len(blocks)-1]))) == before.message
		if !stale && !scan.inEarlierTurn {
			pass.Message = strings.Join(blocks, "\n\n")
		}
	}
	for _, message := range scan.queue {
		now.queued = append(now.queued, message.offset)
		if message.typed() {
			pass.Held = append(pass.Held, message.text)
		}
	}
	if scan.wokenAfterEsc {
		pass.Halted = "it was interrupted"
	}
	now.seal = claudeSeal(t, now.offset)
	pass.BlockCap, pass.UsedTool, pass.AfterTool = claudeBlockCap(), scan.usedTool, scan.stopsAfterTool
	pass.Position = now.String()
	return pass
}

func claudeBlockCap() int {
	limit, err := strconv.Atoi(strings.TrimSpace(os.Getenv("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP")))
	if err != nil {
		return claudeDefaultBlockCap
	}
	return max(limit, 0)
}

// claudeTurnStart returns an offset at or before the start of a turn. It walks back while the user's
// lines, tool results included, carry the turn's id.
func claudeTurnStart(t *transcript, turn string) int64 {
	start := max(t.size-chunkSize, 0)
	if turn == "" {
		return start
	}
	var chunk []byte
	for at := t.size; at > max(start-claudeTurnGap, t.size-claudeFarthest, 0); {
		base := max(at-chunkSize, 0)
		// Chunks overlap, so that an id is not lost between two.
		chunk = t.read(chunk, base, min(at+256, t.size))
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

// claudeLastMessage returns the text blocks of the main agent's message, if the transcript ends with
// one after floor. The host writes a line for each block.
func claudeLastMessage(t *transcript, floor int64) []string {
	var blocks []string
	var id string
	size := 0
	for record := range t.backward(floor) {
		fields := gjson.ParseBytes(record.Text)
		speaker := claudeSpeaker(fields)
		if fields.Get("isSidechain").Bool() || speaker == "" && !claudeEndsPass(fields) {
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
		if id, size = own, size+len(record.Text); id == "" || size > longestLine {
			break
		}
	}
	slices.Reverse(blocks)
	return blocks
}

// claudeSpeaker returns "user" or "assistant" for a line of the conversation, and "" for the host's
// other records, some of which hold copies of messages.
func claudeSpeaker(fields gjson.Result) string {
	speaker := fields.Get("type").Str
	if speaker == "" {
		speaker = fields.Get("message.role").Str
	}
	if speaker == "user" || speaker == "assistant" {
		return speaker
	}
	return ""
}

func claudeEndsPass(fields gjson.Result) bool {
	return fields.Get("subtype").Str == "stop_hook_summary"
}
