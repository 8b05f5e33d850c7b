// Command empty is the floor for a stop with no loop: a Go program that does nothing.
package main

func main() {}
