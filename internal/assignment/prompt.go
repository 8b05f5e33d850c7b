package assignment

import (
	"cmp"
	"fmt"
	"path/filepath"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/prompt"
	"ralph-loop/state"
)

// shortOutput is what is left of each check's output in a prompt that has to shrink.
const shortOutput = 1000

// Prompt is what the agent is sent for the pass under way. If it is longer than room bytes, the
// task goes by reference, and at worst the whole prompt does. A room of 0 is no limit.
func Prompt(store *state.Store, s loop.State, room int) (string, error) {
	var material prompt.Material
	var err error
	if material.Task, err = Task(store.Root, s.Terms); err != nil {
		return "", err
	}
	if queue, err := Queue(store, s); err != nil {
		material.QueueError = err.Error()
	} else if queue != nil {
		material.Item, material.Queue = s.Work.WithCriteria(s.Work.InHand(*queue)), *queue
	}
	whole := prompt.For(s, material)
	if room == 0 || len(whole) <= room {
		return whole, nil
	}

	material.OutputSize = shortOutput
	if shorter := prompt.For(s, material); len(shorter) <= room {
		return shorter, nil
	}
	if material.TaskPath, err = WriteForAgent(store, s, "task.md", material.Task); err != nil {
		return "", err
	}
	for _, material.OutputSize = range []int{0, shortOutput} {
		if shorter := prompt.For(s, material); len(shorter) <= room {
			return shorter, nil
		}
	}
	path, err := WriteForAgent(store, s, "prompt.md", whole)
	s.Terms = loop.Terms{Promise: s.Terms.Promise}
	s.Feedback, s.Progress, s.Work = nil, loop.Progress{}, loop.Work{}
	material = prompt.Material{TaskPath: path}
	material.MessagesInFile = len(prompt.For(s, material)) > room
	return prompt.For(s, material), err
}

// WriteForAgent writes text that is too long to send to a file that the agent can read.
func WriteForAgent(store *state.Store, s loop.State, name, text string) (string, error) {
	file, err := store.Create(s.ID, name)
	if err != nil {
		return "", fmt.Errorf("cannot write the task to a file: %w", err)
	}
	_, err = file.WriteString(text)
	return filepath.Clean(file.Name()), cmp.Or(err, file.Close())
}
