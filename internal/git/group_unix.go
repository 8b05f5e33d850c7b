//go:build unix

package git

import "syscall"

// ownGroup lets git finish, and remove its lock files, when our process group is killed.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
