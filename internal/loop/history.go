package loop

import (
	"slices"
	"strings"
)

// OwnSpend is what the pass at some place in a journal used by itself.
func OwnSpend(journal []Record, at int) Spend {
	record := journal[at]
	switch {
	case record.Own != nil:
		return *record.Own
	case at == 0:
		return record.Used
	}
	now, then := record.Used, journal[at-1].Used
	return Spend{max(now.Seconds-then.Seconds, 0), Usage{
		Tokens: max(now.Tokens-then.Tokens, 0), CacheReads: max(now.CacheReads-then.CacheReads, 0),
		Cost: max(now.Cost-then.Cost, 0), ToolCalls: max(now.ToolCalls-then.ToolCalls, 0),
		CheckRuns: max(now.CheckRuns-then.CheckRuns, 0), CheckMillis: max(now.CheckMillis-then.CheckMillis, 0),
	}}
}

// ItemHistory is what the journal says of one item.
type ItemHistory struct {
	// Passes are all that were spent on it, and Kept those whose changes were not undone since.
	Passes []int
	Kept   []Record
	// Spent has an even share of each pass that finished several items. With holds the keys of those others.
	Spent Spend
	With  []string
	// Accepted is the last pass that finished it, or nil.
	Accepted *Record
}

// Histories sorts a journal's passes by the key of their item. Those that had no item are under "".
func (s State) Histories(board Board, journal []Record) map[string]ItemHistory {
	all, undone := map[string]ItemHistory{}, map[int]bool{}
	for _, pass := range s.Progress.Undone {
		undone[pass] = true
	}
	for at, keys := range itemsOfPasses(board, journal) {
		record, own, n := journal[at], OwnSpend(journal, at), int64(len(keys))
		share := Usage{
			own.Tokens / n, own.CacheReads / n, own.Cost / float64(n), own.ToolCalls / n,
			own.CheckRuns / n, own.CheckMillis / n,
		}
		for _, key := range keys {
			h := all[key]
			h.Passes = append(h.Passes, record.Pass)
			h.Spent = Spend{h.Spent.Seconds + own.Seconds/float64(n), h.Spent.Plus(share)}
			switch isLast := len(record.Settled) > 0; {
			case record.RolledBack, record.Rejected, undone[record.Pass]:
			case isLast:
				h.Kept, h.Accepted = append(h.Kept, record), &journal[at]
				h.With = append(Without(h.With, keys), Without(keys, []string{key})...)
			case s.Terms.Branch != "" && slices.Contains(record.Residuals, record.Item):
				// The work on an item that is given up leaves the branch.
				h.Kept = nil
			default:
				h.Kept = append(h.Kept, record)
			}
			all[key] = h
		}
	}
	return all
}

// itemsOfPasses gives each pass the items that it finished, or else the one that it had in hand.
func itemsOfPasses(board Board, journal []Record) [][]string {
	keyOf := map[string]string{}
	for _, entry := range slices.Backward(board) {
		keyOf[entry.ID] = entry.Key
	}
	keys := make([][]string, len(journal))
	for at, record := range slices.Backward(journal) {
		if len(record.Settled) == 0 {
			keys[at] = []string{keyOf[record.Item]}
			continue
		}
		keys[at] = record.Settled
		// A place in the list may have been another item's then, which the pass that finished it shows.
		stayedInHand := at+1 < len(journal) && journal[at+1].Item == record.Item
		if strings.HasPrefix(record.Item, "#") && !stayedInHand && !slices.Contains(keys[at], keyOf[record.Item]) {
			keyOf[record.Item] = record.Settled[0]
		}
	}
	return keys
}

// Named returns the items that people may mean by a name. "#3" is the item whose id is 3, or else the third.
func (b Board) Named(name string) (found Board) {
	for _, matches := range []func(Entry) bool{
		func(e Entry) bool { return e.ID == name },
		func(e Entry) bool { return strings.EqualFold(plainID(e.ID), plainID(name)) },
		func(e Entry) bool { return e.Key == name || e.Alias != "" && e.Alias == name },
	} {
		if found = slices.DeleteFunc(slices.Clone(b), func(e Entry) bool { return !matches(e) }); len(found) > 0 {
			break
		}
	}
	return found
}

// BuiltOn lists the done items that depend on one, directly or through others.
func (b Board) BuiltOn(key string) (ids []string) {
	reached := map[string]bool{key: true}
	isReached := func(key string) bool { return reached[key] }
	for grew := true; grew; {
		grew = false
		for _, entry := range b {
			if !reached[entry.Key] && slices.ContainsFunc(entry.DependsOn, isReached) {
				reached[entry.Key], grew = true, true
				if entry.Standing == Done {
					ids = append(ids, entry.ID)
				}
			}
		}
	}
	return ids
}
