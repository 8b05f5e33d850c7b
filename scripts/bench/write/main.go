// Command write is the floor for a continuing stop: it reads, writes, syncs and renames a small file.
package main

import "os"

func main() {
	if replace(os.Args[1]) != nil {
		os.Exit(1)
	}
}

func replace(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := os.Create(path + ".tmp")
	if err != nil {
		return err
	}
	if _, err := file.Write(data); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(path+".tmp", path)
}
