package flag

import "internal/syscall/windows"

// Wine 8.0 lacks the call by which os.RemoveAll and os.Root delete, and does not fail in a way that Go expects.
// This has Go use the older call, as it does on FAT. It is laid over package flag, which the binary and
// every test import, so that little has to be built again.
func init() { windows.TestDeleteatFallback = true }
