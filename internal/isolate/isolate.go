// Package isolate keeps tools from taking one of our copies of a project for another, or for the user's checkout.
package isolate

import (
	"os"
	"path/filepath"

	"ralph-loop/state"
)

// Env is what commands in dir need for that. It is empty in the user's own checkout.
func Env(dir string) (env []string) {
	top := state.OwnTree(dir)
	if top == "" {
		return nil
	}
	for variable, shared := range SharedCaches(top, dir) {
		env = append(env, variable+"="+ownCache(shared, top))
	}
	if paths := PythonPath(nil, into(top)); paths != "" {
		env = append(env, "PYTHONPATH="+paths)
	}
	return env
}

// RemoveCaches deletes those that Env gives. The tree must still be there, since its settings may say where they are.
func RemoveCaches(dir string) {
	top := state.OwnTree(dir)
	if top == "" {
		return
	}
	for _, shared := range SharedCaches(top, dir) {
		folder := ownCache(shared, top)
		_ = os.RemoveAll(folder)
		// This fails while another tree has a folder there.
		_ = os.Remove(filepath.Dir(folder))
	}
}

// ownCache lies inside the shared one, since an agent's sandbox may allow that and little else.
func ownCache(shared, top string) string {
	return filepath.Join(shared, "ralph-loop", filepath.Base(top))
}
