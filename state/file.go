package state

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/migrate"
	"ralph-loop/internal/text"
)

const (
	// recordKey holds our own record in the state file, beside the six fields that anyone may write.
	recordKey = "ralphLoop"
	// format is the version of that record, of the pinned one and of the journal.
	format = 2
)

// record is a loop as it is stored.
type record struct {
	Format int `json:"format"`
	loop.State
}

// stateFile is state.json as it was read.
type stateFile struct {
	raw  []byte
	info fs.FileInfo

	active          bool
	prompt, session string
	promise         string
	// promiseWritten tells a promise that the file gives from the default one.
	promiseWritten bool
	// limit is nil when the file gives none.
	limit        *int
	passes       int
	verifyScript string
	// own is the text under recordKey.
	own jsondoc.Value
	// unfit is why the fields alone cannot start a loop, if they cannot.
	unfit error
}

// readStateFile returns nil for a file that does not exist.
func (s *Store) readStateFile() (file *stateFile, err error) {
	file = &stateFile{}
	file.info, err = os.Lstat(s.Path())
	if err == nil && file.info.Mode()&fs.ModeSymlink != 0 {
		err = errors.New("it is a symbolic link, which is never followed")
	}
	if err == nil {
		file.raw, err = disk.Read(s.Path())
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = file.parse()
	}
	if err != nil {
		return nil, s.unreadable(err)
	}
	return file, nil
}

// ErrUnreadable marks a state file that exists and cannot be understood.
var ErrUnreadable = errors.New("cannot read")

func (s *Store) unreadable(cause error) error {
	err := fmt.Errorf("%w %s: %w", ErrUnreadable, s.Path(), disk.Cause(cause))
	return text.Hint(err, "Fix the file, or delete it to cancel the loop")
}

func (f *stateFile) parse() error {
	doc, err := jsondoc.Parse(f.raw)
	if err != nil {
		return err
	}
	root := doc.Root()
	if !root.IsObject() {
		return root.MustBe("an object")
	}
	get := func(key string) jsondoc.Value {
		value, getErr := root.Get(key)
		if getErr == nil && !value.Exists() && key != recordKey {
			value, getErr = root.Get(spelling(root, key))
		}
		err = cmp.Or(err, getErr)
		return value
	}
	asText := func(value jsondoc.Value) string {
		text, textErr := value.Text()
		err = cmp.Or(err, textErr)
		return text
	}
	count := func(value jsondoc.Value) *int {
		if !value.Exists() {
			return nil
		}
		n, intErr := value.Int()
		if intErr == nil && (n < 0 || n > maxCount) {
			intErr = value.MustBe("a number from 0 to " + strconv.Itoa(maxCount))
		}
		err = cmp.Or(err, intErr)
		return &n
	}

	active, prompt, promise, session := get("active"), get("prompt"), get("completionPromise"), get("sessionId")
	f.prompt, f.session = asText(prompt), strings.TrimSpace(asText(session))
	f.verifyScript = strings.TrimSpace(asText(get("verifyScript")))
	f.promise = loop.DefaultPromise
	if promise.Exists() {
		f.promise = loop.BarePromise(asText(promise))
		f.promiseWritten = f.promise != ""
	}
	f.limit = count(get("maxIterations"))
	if passes := count(get("currentIteration")); passes != nil {
		f.passes = *passes
	}
	f.own = get(recordKey)
	if err == nil && !active.Exists() {
		return text.ErrorAtf(root.Line(), `there is no "active" field`)
	}
	if err == nil {
		f.active, err = active.Bool()
	}
	if err == nil && f.active {
		f.unfit = f.unfitToStart(prompt, promise, session)
	}
	return err
}

func (f *stateFile) unfitToStart(prompt, promise, session jsondoc.Value) error {
	switch {
	case strings.TrimSpace(f.prompt) == "":
		return text.ErrorAtf(prompt.Line(), `"prompt" is missing or empty`)
	case f.own.Exists():
		// We wrote it, so its texts are what the user typed.
	case text.IsVariable(f.prompt):
		return prompt.MustBe("the task")
	case text.IsVariable(f.promise):
		return promise.MustBe("the promise")
	case text.IsVariable(f.session):
		return session.MustBe("a session's id or empty")
	}
	return nil
}

// maxCount keeps sums of passes far from overflow.
const maxCount = 1<<31 - 2

// record decodes our own part of the file, or returns nil if it has none.
func (f *stateFile) record() (*loop.State, error) {
	if !f.own.Exists() || f.own.IsNull() {
		return nil, nil
	}
	state, err := decodeRecord([]byte(f.own.Raw()))
	if err != nil {
		return nil, text.ErrorAtf(f.own.Line(), "%q %v", recordKey, err)
	}
	dropPinOnly(&state)
	state.Terms.Task, state.Terms.Promise = f.prompt, f.promise
	return &state, nil
}

// dropPinOnly clears what no file in the work tree holds or gives: what may run and how, and the user's words.
func dropPinOnly(state *loop.State) {
	state.Allowed, state.Path, state.Shell, state.Talk = nil, "", "", state.Talk.ForStateFile()
}

func decodeRecord(text []byte) (loop.State, error) {
	var stored record
	err := json.Unmarshal(text, &stored)
	switch {
	case stored.Format > format:
		return loop.State{}, fmt.Errorf("has format %d, which needs a newer ralph-loop", stored.Format)
	case err != nil:
		return loop.State{}, fmt.Errorf("is damaged (%w)", err)
	case stored.ID == "" || strings.Trim(stored.ID, "0123456789-") != "":
		return loop.State{}, errors.New("has no valid id")
	case stored.Format < format:
		migrate.Sentences(text, &stored.State)
	}
	return stored.State, nil
}

// stamp identifies one writing of the file. It is empty for no file.
func (f *stateFile) stamp() string {
	if f == nil {
		return ""
	}
	return Hash(f.raw) + "@" + strconv.FormatInt(f.info.ModTime().UnixNano(), 36)
}

// Hash is a short fingerprint, for telling contents apart by accident and not against an attacker.
func Hash(data []byte) string {
	hash := fnv.New64a()
	_, _ = hash.Write(data)
	return strconv.FormatUint(hash.Sum64(), 36)
}

// render patches a loop onto base, or onto an empty document if base is nil. Edits to the terms stay
// in the file, where they wait for approval.
func render(base []byte, state loop.State) ([]byte, error) {
	if base == nil {
		base = []byte("{\n  \"active\": true\n}\n")
	}
	doc, err := jsondoc.Parse(base)
	if err != nil {
		return nil, err
	}
	if state.Found.Edited != nil && state.Pinned {
		state.Terms = *state.Found.Edited
	}
	root := doc.Root()
	doc.Set(root, "active", strconv.FormatBool(state.Status.Active()))
	doc.Set(root, "prompt", jsondoc.Quote(state.Terms.Task))
	// A promise is written only to change it: writing the default would make it one that the user gave.
	promiseKey := spelling(root, "completionPromise")
	written, _ := root.Get(promiseKey)
	given, _ := written.Text()
	differs := written.Exists() && loop.BarePromise(given) != state.Terms.Promise
	missing := !written.Exists() && (state.Pinned || state.Terms.Promise != loop.DefaultPromise)
	if differs || missing {
		doc.Set(root, promiseKey, jsondoc.Quote(state.Terms.Promise))
	}
	doc.Set(root, spelling(root, "maxIterations"), strconv.Itoa(state.Limit.Max))
	doc.Set(root, spelling(root, "currentIteration"), strconv.Itoa(state.Pass))
	doc.Set(root, spelling(root, "sessionId"), jsondoc.Quote(state.Owner.Session))
	err = setRecord(doc, state)
	return doc.Bytes(), err
}

func setRecord(doc *jsondoc.Doc, state loop.State) error {
	state.Terms.Task, state.Terms.Promise = "", ""
	dropPinOnly(&state)
	own, err := jsondoc.Encode(record{format, state}, "  ")
	if err == nil {
		doc.Set(doc.Root(), recordKey, string(own))
	}
	return err
}
