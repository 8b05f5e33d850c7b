//go:build unix

package proc

import (
	"syscall"
)

// StartRemoving has a process that outlives us delete a folder. It follows no link.
func StartRemoving(folder string) error {
	// Some tests leave read-only folders behind.
	cmd := shellCommand("", `rm -rf "$1" || { chmod -R u+rwx "$1"; rm -rf "$1"; }`)
	cmd.Args = append(cmd.Args, "sh", folder)
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	return detach(cmd)
}
