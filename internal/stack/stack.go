// Package stack is imported to give the main goroutine all the stack that a stop needs, in one step.
// Left alone, Go doubles the stack five times on the way, and each time reads the tables of every
// function on it. Those are cold pages of the binary, and were a third of what we add to an empty program.
package stack

const size = 112 << 10

// never is a variable so that the compiler must keep reserve's frame.
var never bool

// With no imports, this runs before the standard library's own start-up has grown the stack.
func init() { reserve(0) }

//go:noinline
func reserve(i int) byte {
	if !never {
		return 0
	}
	var frame [size]byte
	frame[i] = 1
	return frame[size-1-i]
}
