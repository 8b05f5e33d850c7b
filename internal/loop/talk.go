package loop

import (
	"cmp"
	"slices"
	"strings"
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
}

// Quoted is the message as it stands in a prompt, where a tag in it declares nothing.
func (m UserMessage) Quoted() string { return fenced(m.Text) }

// ForStateFile is as much of the talk as may be written to the work tree, or believed from there.
func (t Talk) ForStateFile() Talk {
	return Talk{Asked: t.Asked, Withheld: t.Withheld + len(t.Messages)}
}

// Undelivered are the messages that no prompt has had yet.
func (t Talk) Undelivered() []UserMessage { return t.Messages[min(t.Delivered, len(t.Messages)):] }

// Deliver notes that a prompt with all the messages is on its way.
func (t *Talk) Deliver() { t.Delivered = len(t.Messages) }

// Tell adds the user's words, beside the questions that no earlier message has. It reports whether they fit.
func (s *State) Tell(words string) bool {
	questions := s.Questions()
	for _, earlier := range s.Talk.Messages {
		questions = without(questions, earlier.Questions)
	}
	talk, message := s.Talk, UserMessage{words, questions[:min(len(questions), questionsKept)]}
	talk.Messages = append(slices.Clip(talk.Messages), message)
	if len(messagesSection(talk)) > MessagesRoom {
		return false
	}
	s.Talk = talk
	return true
}

// Questions are the agent's open reasons for being blocked: on the task, and on each item that it gave up.
func (s State) Questions() []string {
	questions := slices.Clone(s.Talk.Asked)
	for _, item := range s.Work.Items {
		if reason := item.Question; reason != "" && !item.Done {
			if id := cmp.Or(item.ID, item.Key); !mentionsID(reason, id) {
				reason = id + ": " + reason
			}
			questions = append(questions, reason)
		}
	}
	return questions
}

// AwaitsAnswer reports whether the loop has stopped with a question of the agent's open.
func (s State) AwaitsAnswer() bool { return s.Status == HumanEscalation && len(s.Questions()) > 0 }

// awaitTalk keeps a loop from completing, or giving up, before the agent has seen what the user said.
func (c *conclusion) awaitTalk() {
	c.Talk.Asked = c.blocked
	if len(c.Talk.Undelivered()) == 0 {
		return
	}
	// A shard has no pass to give once its items are done.
	isShard := c.Terms.Queue != nil && len(c.Terms.Queue.Share) > 0
	if c.facts.Spent != "" || c.Evidence.NoAgent || isShard {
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

// standingNotices are those to show the user now.
func (s State) standingNotices() Notices {
	notices := slices.Concat(s.Notices, s.Credentials.notices())
	switch {
	case len(s.Talk.Undelivered()) == 0 || s.Status.Active():
		return notices
	case s.Status == Complete:
		return append(notices, s.Talk.undelivered(NeverDelivered))
	}
	return append(notices, s.Talk.undelivered(NotDelivered))
}

func messagesSection(talk Talk) string {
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
