package report

import (
	"os"

	"golang.org/x/sys/windows"
)

// acceptsEscapes turns on escape codes, which a Windows console otherwise prints.
func acceptsEscapes(out *os.File) bool {
	console := windows.Handle(out.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
