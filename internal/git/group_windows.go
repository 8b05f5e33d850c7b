package git

import "syscall"

// ownGroup lets git finish, and remove its lock files, when our console is interrupted.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
