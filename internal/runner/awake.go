package runner

import (
	"sync"

	"ralph-loop/internal/awake"
)

// stayAwake is the run's hold on the machine, which it gives up while it is suspended.
type stayAwake struct {
	mutex   sync.Mutex
	release func()
	// over means that the run has ended, or has said that it cannot keep the machine awake.
	over bool
}

func (a *stayAwake) hold(display *Display) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.over || a.release != nil {
		return
	}
	var err error
	if a.release, err = awake.Keep(); err != nil {
		a.over = true
		display.Note("Sleep:    this machine cannot be kept awake (" + err.Error() + "), so see that it stays on")
	}
}

func (a *stayAwake) letGo(forGood bool) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.release != nil {
		a.release()
	}
	a.release, a.over = nil, a.over || forGood
}
