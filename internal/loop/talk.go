package loop

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// These bound what every prompt carries. A message that does not fit is refused, and never cut.
const (
	LongestMessage = 8_000
	MessagesRoom   = 32_000
	questionsKept  = 20
)

// Talk is what the user and the agent have said to each other since the start.
type Talk struct {
	// Messages are kept outside the work tree only, so that no edit can put words in the user's mouth.
	Messages []UserMessage `json:"messages,omitempty"`
	// Delivered counts those that have been in a prompt.
	Delivered int `json:"delivered,omitempty"`
	// Asked has the last pass's reasons for being blocked, but for those about one item.
	Asked []string `json:"asked,omitempty"`
	// Withheld counts the messages that the state file leaves out.
	Withheld int `json:"withheld,omitempty"`
}

// UserMessage is one tell, or one answer given with a resume.
type UserMessage struct {
	Text string `json:"text"`
	// Questions are those of the agent that were open then.
	Questions []string `json:"questions,omitempty"`
	// Item is the key of the one that it is about, if any, and At when it was said.
	Item string    `json:"item,omitempty"`
	At   time.Time `json:"at,omitzero"`
}

// Quoted is the message as it stands in a prompt, where a tag in it declares nothing.
func (m UserMessage) Quoted() string { return Fenced(m.Text) }

// ForStateFile is as much of the talk as may be written to the work tree, or believed from there.
func (t Talk) ForStateFile() Talk {
	return Talk{Asked: t.Asked, Withheld: t.Withheld + len(t.Messages)}
}

// Undelivered are the messages that no prompt has had yet.
func (t Talk) Undelivered() []UserMessage { return t.Messages[min(t.Delivered, len(t.Messages)):] }

// Deliver notes that a prompt with all the messages is on its way.
func (t *Talk) Deliver() { t.Delivered = len(t.Messages) }

// Tell adds the user's words, and reports whether they fit. Words about one item, which has the key given or whose id
// and a colon they start with, answer its question, and it is tried again. Others answer the task's.
func (s *State) Tell(words, key string, now time.Time) bool {
	next, message := *s, UserMessage{Text: words, Questions: s.Talk.Asked[:min(len(s.Talk.Asked), questionsKept)]}
	for _, earlier := range s.Talk.Messages {
		message.Questions = Without(message.Questions, earlier.Questions)
	}
	if i, known := s.Work.Places()[cmp.Or(key, s.Work.subjectOf(words))]; known {
		next.Work.Items = slices.Clone(s.Work.Items)
		record := &next.Work.Items[i]
		message.Text, message.Item, message.At = record.naming(words), record.Key, now
		// A question without an id was about the item in hand.
		if record.Key != s.Work.Current || record.Question != "" {
			message.Questions = Work{Items: []ItemState{*record}}.OpenQuestions()
		}
		if record.IsOpen() {
			record.retry()
			record.Retry, next.Work.FailedInARow = true, 0
			next.makeRoom()
		}
	}
	next.Talk.Messages = append(slices.Clip(s.Talk.Messages), message)
	if len(MessagesSection(next.Talk)) > MessagesRoom {
		return false
	}
	// What the user now asks for is still to be done, so no approval may complete the loop.
	next.Held = nil
	*s = next
	return true
}

// subjectOf is the key of the item whose id and a colon some words start with, or empty.
func (w Work) subjectOf(words string) string {
	if name, _, found := strings.Cut(words, ":"); found {
		if named := w.BoardOr(nil).Named(name); len(named) == 1 {
			return named[0].Key
		}
	}
	return ""
}

// CloseQuestions comes before a restart, which forgets them. If just one is open, the latest words that are new and
// about nothing else answer it.
func (s *State) CloseQuestions() {
	questions, latest := s.Work.OpenQuestions(), -1
	for i, message := range s.Talk.Messages {
		if i >= s.Talk.Delivered && len(message.Questions) == 0 && s.Work.subjectOf(message.Text) == "" {
			latest = i
		}
	}
	if len(questions) == 1 && latest >= 0 {
		s.Talk.Messages = slices.Clone(s.Talk.Messages)
		s.Talk.Messages[latest].Questions = questions
	}
	s.Talk.Asked = nil
}

// Questions are the agent's open reasons for being blocked: on the task, and on each item that it gave up.
func (s State) Questions() []string { return slices.Concat(s.Talk.Asked, s.Work.OpenQuestions()) }

// OpenQuestions are those about items, each with its item's id.
func (w Work) OpenQuestions() (all []string) {
	for _, record := range w.Items {
		if record.Question != "" && !record.Done {
			all = append(all, record.naming(record.Question))
		}
	}
	return all
}

// naming starts some words with the item's id, unless they do.
func (record ItemState) naming(words string) string {
	id := cmp.Or(record.ID, record.Key)
	if first, _, _ := strings.Cut(words, " "); mentionsID(first, id) || strings.HasPrefix(words, id+":") {
		return words
	}
	return id + ": " + words
}

// AwaitsAnswer reports whether the loop has stopped with a question of the agent's open.
func (s State) AwaitsAnswer() bool { return s.Status == HumanEscalation && len(s.Questions()) > 0 }

// canHear reports whether the agent can be given another pass for what the user has said. A shard has none to give once
// its items are done.
func (s State) canHear(pass Evidence) bool {
	spent, _ := s.Allowance().Spent()
	return spent == "" && !pass.NoAgent && (s.Terms.Queue == nil || len(s.Terms.Queue.Share) == 0)
}

// followUpLateWords makes items of the messages that came too late for a pass, and that no item is left for. As mere
// messages they would be done by no pass, or by one that nothing has to show.
func (j *Judgement) followUpLateWords(now *State) {
	if j.Evidence.Queue == nil || len(now.Talk.Messages) == 0 || !now.counting(j.Evidence).canHear(j.Evidence) {
		return
	}
	finished, talk := j.Claim().Items, now.Talk
	isLast := len(finished) > 0 && j.allDone(finished, j.objections())
	now.Talk.Messages = nil
	for i, message := range talk.Messages {
		isNew := i >= talk.Delivered
		// A later worker's prompt may have had it.
		isLate := isNew || !j.Evidence.Began.IsZero() && message.At.After(j.Evidence.Began)
		if !isLate || !slices.Contains(finished, message.Item) && (!isLast || !isNew) {
			now.Talk.Messages = append(now.Talk.Messages, message)
			continue
		}
		if now.FollowUp(message.Text, j.Evidence.Now); !isNew {
			now.Talk.Delivered--
		}
	}
}

// awaitTalk keeps a loop from completing, or giving up, before the agent has seen what the user said.
func (c *conclusion) awaitTalk() {
	c.Talk.Asked = c.blocked
	if len(c.Talk.Undelivered()) == 0 {
		return
	}
	if !c.canHear(c.Evidence) {
		if c.facts.claimHolds() {
			c.notify(c.Talk.undelivered(NeverDelivered))
		}
		return
	}
	c.Progress.Stalled, c.facts.Stalled = 0, 0
	if c.facts.claimHolds() {
		c.refuse(objection{why: "a message from the user came after the pass began"})
		c.notify(Notice{Kind: NewMessage})
	}
}

func (t Talk) undelivered(kind Kind) Notice {
	var texts []string
	for _, message := range t.Undelivered() {
		texts = append(texts, strings.Join(strings.Fields(message.Text), " "))
	}
	return Notice{Kind: kind, Detail: listOfTitles(texts)}
}

// StandingNotices are those to show the user now.
func (s State) StandingNotices() Notices {
	notices := slices.Concat(s.Notices, s.Credentials.notices())
	switch {
	case len(s.Talk.Undelivered()) == 0 || s.Status.Active():
		return notices
	case s.Status == Complete:
		return append(notices, s.Talk.undelivered(NeverDelivered))
	}
	return append(notices, s.Talk.undelivered(NotDelivered))
}

// MessagesSection is the user's words as every prompt has them.
func MessagesSection(talk Talk) string {
	if len(talk.Messages) == 0 {
		return ""
	}
	lines := []string{"The user has since added to the task. Where they differ, the later words hold."}
	for i, message := range talk.Messages {
		for _, question := range message.Questions {
			// A tag that an earlier pass wrote must not come back as this one's.
			question = strings.ReplaceAll(strings.Join(strings.Fields(question), " "), "<", "‹")
			lines = append(lines, "You were blocked, and asked: "+question)
		}
		label := "The user said:"
		if i >= talk.Delivered {
			label = "The user says (new):"
		}
		lines = append(lines, label, message.Quoted())
	}
	return strings.Join(lines, "\n")
}
