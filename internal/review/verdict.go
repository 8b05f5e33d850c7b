package review

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// verdictKey counts only as it is spelled here. The prompt would let one with escapes through.
const verdictKey = `"verdict"`

// read finds the reviewer's own verdict in its last message. project is where it was told that root is.
func read(message, root, project string, m Material) loop.Review {
	objects, prose, complete := split(message)
	objects = slices.DeleteFunc(objects, func(object gjson.Result) bool { return len(results(object)) == 0 })
	if !complete || len(objects) > mostListed {
		return unavailable("the reviewer's reply has too much JSON to find its verdict in")
	}
	if len(objects) > 0 && !isBare(message) {
		quotable := m.quotable(root)
		objects = slices.DeleteFunc(objects, func(object gjson.Result) bool {
			return strings.Contains(quotable, gist(object.Raw))
		})
	}
	var said []loop.Result
	for _, object := range objects {
		said = append(said, results(object)...)
	}
	switch said = slices.Compact(said); {
	case strings.TrimSpace(message) == "":
		return unavailable("the reviewer said nothing")
	case len(said) == 0 || slices.Contains(said, loop.Unavailable):
		return unavailable("the reviewer gave no verdict of its own, but said: " + text.OneLine(message, 200))
	case len(said) > 1 || said[0] == loop.Passed && hasBrokenFail(prose):
		return unavailable("the reviewer gave verdicts that disagree")
	}
	return details(said[0], objects[len(objects)-1], root, project, m)
}

// isBare reports whether a message is a verdict and no more. A simple command prints that whatever the diff
// holds, and it cannot have come from the prompt.
func isBare(message string) bool {
	words := gist(message)
	return json.Valid([]byte(message)) && len(words) <= len("verdictpassfindingsevidenceresolved")
}

// hasBrokenFail finds a fail that is not valid JSON, beside which a pass may be a mere quotation.
func hasBrokenFail(prose string) bool {
	return strings.Contains(strings.ToLower(strings.Join(strings.Fields(prose), "")), verdictKey+`:"fail"`)
}

// results lists an object's verdicts: a key can be repeated. One that is not understood is Unavailable.
func results(object gjson.Result) (all []loop.Result) {
	object.ForEach(func(key, value gjson.Result) bool {
		if key.Raw == verdictKey {
			result := loop.Result(strings.ToLower(value.Str))
			if result != loop.Passed && result != loop.Failed {
				result = loop.Unavailable
			}
			all = append(all, result)
		}
		return true
	})
	return all
}

// split parts a message into its outermost JSON objects and the rest. It gives up on one whose braces open
// over and over, which would take quadratic time.
func split(message string) (objects []gjson.Result, prose string, complete bool) {
	var rest strings.Builder
	for budget := 16<<20 + len(message); budget > 0; {
		at := strings.IndexByte(message, '{')
		if at < 0 {
			return objects, rest.String() + message, true
		}
		rest.WriteString(message[:at])
		message = message[at:]
		var raw json.RawMessage
		err := json.NewDecoder(strings.NewReader(message)).Decode(&raw)
		if err == nil {
			objects, message = append(objects, gjson.Parse(message[:len(raw)])), message[len(raw):]
			continue
		}
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			budget -= int(syntax.Offset)
		} else if errors.Is(err, io.ErrUnexpectedEOF) {
			budget -= len(message)
		}
		rest.WriteByte('{')
		message = message[1:]
	}
	return nil, "", false
}
