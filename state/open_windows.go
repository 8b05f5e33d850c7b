package state

import "golang.org/x/sys/windows"

// Flags that keep an open from following a planted link. Windows has no pipes among its files.
const (
	noFollow = windows.O_FILE_FLAG_OPEN_REPARSE_POINT
	noBlock  = 0
)
