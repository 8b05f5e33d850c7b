package loop

import "strconv"

// Release 0.1.0 exported these methods, by way of package state. We no longer call them ourselves.

// Baseline records how things stand before the first pass.
func (s *State) Baseline(results []Check, tree Checkpoint) {
	s.TakeBaseline(results)
	s.Progress.StartFrom(tree)
}

// Rewind records that the user restored a checkpoint, which is a pass's number or the name of an undo.
// It returns the marks to write.
func (s *State) Rewind(name string, to Checkpoint, journal []Record) (marks []Mark) {
	pass, err := strconv.Atoi(name)
	if err != nil {
		pass = s.Pass
	}
	then := Moment{Score: s.Progress.Scores.Baseline}
	for _, record := range journal {
		if record.Pass <= pass {
			then = then.After(record)
		}
	}
	before := s.Work.Items
	then.Done = s.DoneBy(pass, journal)
	s.ReturnTo(then, nil)
	s.Progress.StartFrom(to)
	for i, item := range s.Work.Items {
		if item.Done != before[i].Done {
			marks = append(marks, Mark{Key: item.Key, Done: &item.Done})
		}
	}
	return marks
}
