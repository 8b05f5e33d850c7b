package plugin

import (
	"encoding/json"
	"reflect"
	"slices"

	"ralph-loop/internal/host"
	"ralph-loop/internal/jsondoc"
)

// entry is the position of one of our hooks in a shared file.
type entry struct {
	event          string
	group, handler int
}

// addHooks leaves exactly the wanted hooks of ours in the file. One that is there stays in its place,
// and untouched if it is right, because a host may trust a hook by position and content.
func (s *settings) addHooks(wanted []host.Hook) error {
	s.open("{}", "hooks")
	for _, want := range wanted {
		s.open("[]", "hooks", want.Event)
		own := s.ownHooks()
		i := slices.IndexFunc(own, func(e entry) bool { return e.event == want.Event })
		if i < 0 {
			s.edit(func(d *jsondoc.Doc) { d.Append(s.get("hooks", want.Event), host.ToJSON(want.Group(), "")) })
			continue
		}
		there := s.handlers(own[i]).Items()[own[i].handler]
		var have host.Handler
		err := json.Unmarshal([]byte(there.Raw()), &have)
		if want.Earlier != "" && have.Command == want.Earlier {
			have.Command = want.Command
		}
		if err != nil || !reflect.DeepEqual(have, want.Handler) {
			s.edit(func(d *jsondoc.Doc) { d.Replace(there, host.ToJSON(want.Handler, "")) })
		}
	}
	own := s.ownHooks()
	for i, e := range slices.Backward(own) {
		repeated := i > 0 && own[i-1].event == e.event
		if repeated || !slices.ContainsFunc(wanted, func(h host.Hook) bool { return h.Event == e.event }) {
			s.removeHook(e)
		}
	}
	return s.failure()
}

func (s *settings) removeHooks() error {
	for _, e := range slices.Backward(s.ownHooks()) {
		s.removeHook(e)
	}
	s.close("hooks")
	s.close()
	return s.failure()
}

func (s *settings) removeHook(e entry) {
	s.edit(func(d *jsondoc.Doc) {
		list, index := s.handlers(e), e.handler
		if len(list.Items()) == 1 {
			list, index = s.get("hooks", e.event), e.group
		}
		s.shifted = s.shifted || index < len(list.Items())-1
		d.Remove(list, index)
	})
	s.close("hooks", e.event)
}

// ownHooks lists our hooks in the file's order, and passes over anything that it does not understand.
func (s *settings) ownHooks() []entry {
	var own []entry
	for _, event := range s.get("hooks").Members() {
		for g, group := range event.Value.Items() {
			handlers, _ := group.Get("hooks")
			for h, handler := range handlers.Items() {
				command, _ := handler.Get("command")
				if line, _ := command.Text(); host.IsOwnHook(line) {
					own = append(own, entry{event.Key, g, h})
					s.get("hooks", event.Key) // An event that is written twice is a fault.
				}
			}
		}
	}
	if s.err != nil {
		return nil
	}
	return own
}

func (s *settings) handlers(e entry) jsondoc.Value {
	var handlers jsondoc.Value
	if groups := s.get("hooks", e.event).Items(); e.group < len(groups) {
		handlers, _ = groups[e.group].Get("hooks")
	}
	return handlers
}
