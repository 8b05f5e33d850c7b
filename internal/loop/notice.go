package loop

import (
	"reflect"
	"slices"
)

// Notice is something that the user, the agent or both are to be told. Rules go by its kind and its fields.
// Who hears of each kind, and in which words, is in sentences.go.
type Notice struct {
	Kind Kind `json:"kind"`
	// Pass, Item and Command are what it is about, where its kind has one. Item may name several.
	Pass    int    `json:"pass,omitempty"`
	Item    string `json:"item,omitempty"`
	Command string `json:"command,omitempty"`
	// Files lists the first of those that it is about, and More counts the rest.
	Files []string `json:"files,omitempty"`
	More  int      `json:"more,omitempty"`
	// Undo names the checkpoint that takes it back.
	Undo string `json:"undo,omitempty"`
	// Detail is a cause, or somebody else's words.
	Detail string `json:"detail,omitempty"`
	// Failed lists the checks whose failure the Detail states, so that a prompt need not state it again.
	Failed []string `json:"failed,omitempty"`
}

// Notices are in the order in which they arose.
type Notices []Notice

// These bound what a long loop carries along. The journal has every pass's notices.
const keptOfAKind, filesNamed = 20, 100

// Problems makes a notice of each text that is not empty.
func Problems(texts ...string) (notices Notices) {
	for _, text := range texts {
		if text != "" {
			notices = append(notices, Notice{Kind: Problem, Detail: text})
		}
	}
	return notices
}

// Of returns those of one kind.
func (all Notices) Of(kind Kind) Notices {
	return all.Without(func(n Notice) bool { return n.Kind != kind })
}

// Without returns a copy that lacks some.
func (all Notices) Without(unwanted func(Notice) bool) Notices {
	return slices.DeleteFunc(slices.Clone(all), unwanted)
}

// With adds those that are new. Copies of a state keep the list that they had.
func (all Notices) With(more ...Notice) Notices {
	for _, n := range more {
		if !all.has(n) {
			all = append(slices.Clip(all), n.bounded())
		}
	}
	return all
}

func (all Notices) has(n Notice) bool {
	n = n.bounded()
	return slices.ContainsFunc(all, func(other Notice) bool {
		return other.Kind == n.Kind && reflect.DeepEqual(other, n)
	})
}

// bounded is the notice as it is stored.
func (n Notice) bounded() Notice {
	if extra := len(n.Files) - filesNamed; extra > 0 {
		n.Files, n.More = n.Files[:filesNamed], extra
	}
	return n
}

// Notify takes a notice that arises outside a pass: for the ending, or for the next prompt, as its kind says.
func (s *State) Notify(n Notice) {
	if n.Kind.sentences().lasts {
		s.Notices = s.Notices.With(n)
	}
	s.tellAgent(n)
}

func (s *State) tellAgent(n Notice) {
	if n.Kind.sentences().agent != "" {
		s.Feedback = s.Feedback.With(n)
	}
}

// NotifyIn is Notify for notices about a pass, whose record has them whether or not the ending has room.
func (s *State) NotifyIn(record *Record, notices ...Notice) {
	for _, n := range notices {
		known := s.Notices.has(n) || record.Notices.has(n)
		if !known && len(s.Notices.Of(n.Kind)) >= keptOfAKind {
			s.Notify(Notice{Kind: MoreInLog})
			s.tellAgent(n)
		} else {
			s.Notify(n)
		}
		if !known {
			record.Notices = record.Notices.With(n)
			record.Warnings = slices.Concat(record.Warnings, s.Words().ForUser(n))
		}
	}
}
