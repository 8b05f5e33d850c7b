package plugin

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/text"
)

// wholeFile is the key, in settings.before, of a file that had no settings in it.
const wholeFile = ""

// settings is a JSON file that we share with its user and other tools, edited in memory.
type settings struct {
	path string
	data []byte
	doc  *jsondoc.Doc
	// shifted means that a hook of someone else's has changed position.
	edited, shifted bool
	// before holds, by dotted key, the text of each value that we replaced or were first to fill.
	before map[string]string
	// err is the first fault met. After it, edits do nothing.
	err error
}

func openSettings(path string, before map[string]string) (*settings, error) {
	s := &settings{path: path, before: map[string]string{}}
	maps.Copy(s.before, before)
	data, err := disk.Read(path)
	if err != nil && !missing(err) {
		return nil, text.Hint(err, "Mend that and run the command again")
	}
	s.data = data
	if len(bytes.TrimSpace(data)) == 0 {
		s.data = []byte("{}\n")
	}
	s.doc, s.err = jsondoc.Parse(s.data)
	if s.err == nil && !s.doc.Root().IsObject() {
		s.err = s.doc.Root().MustBe("an object")
	}
	if s.err == nil && err == nil && len(s.doc.Root().Members()) == 0 {
		s.before[wholeFile] = string(data)
	}
	return s, s.failure()
}

func (s *settings) failure() error {
	if s.err == nil {
		return nil
	}
	return text.Hint(fmt.Errorf("%s: %w", s.path, s.err), "Mend that line and run the command again")
}

// get follows keys from the root. Hosts match keys exactly, so one in another case is a fault.
func (s *settings) get(keys ...string) jsondoc.Value {
	value := s.doc.Root()
	for _, key := range keys {
		var err error
		value, err = value.Get(key)
		if err == nil && value.Exists() && value.Key() != key {
			err = &text.LineError{Line: value.Line(), Cause: fmt.Sprintf("%q must be spelled %q", value.Key(), key)}
		}
		if s.err == nil {
			s.err = err
		}
	}
	return value
}

// edit makes one change, and parses the result so that the next change sees it.
func (s *settings) edit(change func(*jsondoc.Doc)) {
	if s.err != nil {
		return
	}
	change(s.doc)
	data := s.doc.Bytes()
	doc, err := jsondoc.Parse(data)
	s.err = errors.Join(s.err, err)
	if s.err == nil {
		s.edited = s.edited || !bytes.Equal(data, s.data)
		s.data, s.doc = data, doc
	}
}

func (s *settings) set(raw string, keys ...string) {
	last := len(keys) - 1
	s.edit(func(d *jsondoc.Doc) { d.Set(s.get(keys[:last]...), keys[last], raw) })
}

func (s *settings) unset(keys ...string) {
	last := len(keys) - 1
	s.edit(func(d *jsondoc.Doc) { d.Delete(s.get(keys[:last]...), keys[last]) })
}

// open makes sure that keys lead to a container like empty, "{}" or "[]". close undoes it.
func (s *settings) open(empty string, keys ...string) {
	name := strings.Join(keys, ".")
	switch value := s.get(keys...); {
	case s.err != nil:
	case !value.Exists():
		delete(s.before, name)
		s.set(empty, keys...)
	case value.IsNull():
		s.before[name] = value.Raw()
		s.set(empty, keys...)
	case empty == "{}" && !value.IsObject():
		s.err = value.MustBe("an object")
	case empty == "[]" && !value.IsArray():
		s.err = value.MustBe("a list")
	case isEmpty(value):
		s.before[name] = value.Raw()
	}
}

// close puts back a container that is empty again, unless that would lose a comment.
func (s *settings) close(keys ...string) {
	if value := s.get(keys...); !s.edited || !isEmpty(value) {
		return
	}
	whole := s.data
	switch before, had := s.before[strings.Join(keys, ".")]; {
	case len(keys) == 0:
		if had && slashes([]byte(before)) == slashes(whole) {
			s.data = []byte(before)
		}
		return
	case had:
		s.set(before, keys...)
	default:
		s.unset(keys...)
	}
	if s.err == nil && slashes(s.data) != slashes(whole) {
		s.data = whole
		s.doc, s.err = jsondoc.Parse(whole)
	}
}

// bare reports whether the file holds neither a setting nor a comment.
func (s *settings) bare() bool { return isEmpty(s.doc.Root()) && slashes(s.data) == 0 }

// slashes changes whenever a comment is lost.
func slashes(data []byte) int { return bytes.Count(data, []byte("/")) }

func isEmpty(v jsondoc.Value) bool {
	return (v.IsObject() || v.IsArray()) && len(v.Members())+len(v.Items()) == 0
}

const liftedCap = `"0"`

// raiseCap records the value that it replaces, or "" for none.
func (s *settings) raiseCap(variable string) error {
	s.open("{}", "env")
	if old := s.get("env", variable); old.Raw() != liftedCap {
		s.before["env."+variable] = old.Raw()
		s.set(liftedCap, "env", variable)
	}
	return s.failure()
}

// restoreCap leaves alone a cap that the user has set since.
func (s *settings) restoreCap(variable string) error {
	switch old, raised := s.before["env."+variable]; {
	case !raised || s.get("env", variable).Raw() != liftedCap:
	case old == "":
		s.unset("env", variable)
	default:
		s.set(old, "env", variable)
	}
	s.close("env")
	s.close()
	return s.failure()
}
