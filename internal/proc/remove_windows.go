package proc

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// StartRemoving has a process that outlives us delete a folder, whose last name needs no quotes. It follows no link.
func StartRemoving(folder string) error {
	cmd := shellCommand(Cmd, "rmdir /s /q "+filepath.Base(folder))
	cmd.Dir, cmd.SysProcAttr.CreationFlags = filepath.Dir(folder), windows.DETACHED_PROCESS
	return detach(cmd)
}
