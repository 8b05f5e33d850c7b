package prompt

import (
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/loop"
)

func TestOurOwnWordsStayUnder150(t *testing.T) {
	for name, terms := range map[string]loop.Terms{
		"plain": {Promise: "DONE"},
		"PRD":   {Promise: "COMPLETE", Queue: &loop.QueueSource{File: "prd.json", PRD: true}},
	} {
		// The wordiest pass: the last, after a near miss in a reply that repeats.
		s := loop.New(terms, loop.Limit{Max: 3}, time.Time{})
		s.Pinned = true
		for range 2 {
			queue := &loop.Queue{Items: []loop.Item{{Key: "a", ID: "a"}}}
			s = loop.Assess(s, loop.Evidence{Queue: queue, Reply: loop.Reply{NearMiss: true, Fingerprint: "same"}}).Conclude(s).State
		}
		sent := For(s, Material{Item: &loop.Item{ID: "a"}})
		if words := len(strings.Fields(sent)); words >= 150 || len(s.Feedback) != 2 {
			t.Errorf("the %s prompt has %d words:\n%s", name, words, sent)
		}
	}
}
