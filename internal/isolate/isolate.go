// Package isolate keeps tools from taking one of our copies of a project for another, or for the user's checkout.
package isolate

import (
	"os"
	"path/filepath"

	"ralph-loop/state"
)

// Env is what commands in dir need for that. It is empty in the user's own checkout.
func Env(dir string) (env []string) {
	for variable, folder := range ownCaches(dir) {
		env = append(env, variable+"="+folder)
	}
	if state.OwnTree(dir) == "" {
		return env
	}
	if paths := PythonPath(nil, Into(dir)); paths != "" {
		env = append(env, "PYTHONPATH="+paths)
	}
	return env
}

// RemoveCaches deletes those that Env gives. The tree must still be there, since its settings may say where they are.
func RemoveCaches(dir string) {
	for _, folder := range ownCaches(dir) {
		_ = os.RemoveAll(folder)
		// This fails while another tree has a folder there.
		_ = os.Remove(filepath.Dir(folder))
	}
}

// ownCaches lie inside the shared ones, since an agent's sandbox may allow those and little else.
func ownCaches(dir string) map[string]string {
	top := state.OwnTree(dir)
	if top == "" {
		return nil
	}
	folders := SharedCaches(top, dir)
	for variable, folder := range folders {
		folders[variable] = filepath.Join(folder, "ralph-loop", filepath.Base(top))
	}
	return folders
}
