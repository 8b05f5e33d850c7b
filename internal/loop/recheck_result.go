package loop

// Recheck is what came of running a claim's checks again, with their own files as they were.
type Recheck struct {
	// Files are the checks' own files that differ and bear on the outcome.
	Files []string
	// Failed is the check that fails with them as they were, if one does.
	Failed *Check
	// Obstacle says why the checks could not be run aside even with the present files. It accuses nobody.
	Obstacle string
	// Written are the own files of a check that had none at the start: the agent wrote the check.
	Written []string
	// Base has the files as they were. Inherited means that an earlier item changed them, and this one did not.
	Base      Checkpoint
	Inherited bool
}
