package report

import (
	"io"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/term"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Screen keeps a Frame at the bottom of a terminal, with ordinary lines scrolling above it.
// It never hides the cursor or changes screens, so a killed process leaves the terminal usable.
// Its methods may be called from several goroutines.
type Screen struct {
	mutex sync.Mutex
	out   io.Writer
	// size is nil when out cannot be redrawn.
	size  func() (columns, rows int)
	color bool
	// shown is the frame that is on the screen.
	shown string
}

// NewScreen returns a screen on out. It respects NO_COLOR and TERM=dumb.
func NewScreen(out *os.File) *Screen {
	screen := &Screen{out: out, color: os.Getenv("NO_COLOR") == ""}
	if term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb" && acceptsEscapes(out) {
		screen.size = func() (int, int) {
			if columns, rows, err := term.GetSize(int(out.Fd())); err == nil && columns > 1 && rows > 1 {
				return columns, rows
			}
			return 80, 24
		}
	}
	return screen
}

// Terminal reports whether frames can be drawn. If not, Draw does nothing and only Print writes.
func (s *Screen) Terminal() bool { return s.size != nil }

// Draw replaces the frame, at the window's present size.
func (s *Screen) Draw(view View, records []loop.Record, live Live) {
	if !s.Terminal() {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	columns, rows := s.size()
	// Some terminals wrap on filling the last column, and rows that scroll away cannot be erased.
	lines := strings.SplitAfter(Frame(view, records, live, columns-1, s.color), "\n")
	if next := strings.Join(lines[:min(len(lines), rows-1)], ""); next != s.shown {
		s.write(s.erase() + next)
		s.shown = next
	}
}

// Print writes a line above the frame.
func (s *Screen) Print(line string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.write(s.erase() + strings.TrimSuffix(text.Printable(line), "\n") + "\n" + s.shown)
}

// Erase removes the frame.
func (s *Screen) Erase() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.write(s.erase())
	s.shown = ""
}

// Close leaves the last frame where it is. Later lines go below it.
func (s *Screen) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.shown = ""
}

// erase returns the codes that remove the frame, whose lines have wrapped if the window has narrowed.
func (s *Screen) erase() string {
	if s.shown == "" {
		return ""
	}
	width, _ := s.size()
	rows := 0
	for line := range strings.Lines(text.Printable(s.shown)) {
		rows += max(1, (columns(strings.TrimSuffix(line, "\n"))+width-1)/width)
	}
	return "\r\x1b[" + strconv.Itoa(rows) + "A\x1b[J"
}

// write ignores errors: losing the display is no reason to stop a loop.
func (s *Screen) write(text string) { _, _ = io.WriteString(s.out, text) }
