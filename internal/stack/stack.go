// Package stack gives the main goroutine its whole stack at once, when it is imported. Go would double
// the stack five times in a stop, and copy all of it to new pages each time.
//
// It imports nothing, so that it runs before the libraries start, while there is next to nothing to move.
package stack

func init() { grow(0) }

// grow has a large frame. With 0 it touches no page of it.
//
//go:noinline
func grow(at int) byte {
	if at == 0 {
		return 0
	}
	var room [128 << 10]byte
	room[at] = 1
	return room[at/2]
}
