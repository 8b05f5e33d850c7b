package disk

import (
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestAFileThatAnotherProgramHoldsIsWaitedFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.json")
	must(t, Replace(path, []byte("old")))
	holdBriefly := func() {
		name, err := syscall.UTF16PtrFromString(path)
		must(t, err)
		const shareNothing = 0
		handle, err := syscall.CreateFile(name, syscall.GENERIC_READ, shareNothing, nil, syscall.OPEN_EXISTING, 0, 0)
		must(t, err)
		time.AfterFunc(200*time.Millisecond, func() { _ = syscall.CloseHandle(handle) })
	}
	holdBriefly()
	must(t, Replace(path, []byte("new")))
	holdBriefly()
	if content, err := Read(path); string(content) != "new" {
		t.Fatalf("got %q, %v", content, err)
	}
}
