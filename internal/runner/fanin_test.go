package runner

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ralph-loop/internal/loop"
)

func TestSharesCoverTheQueueOnceAndKeepDependenciesTogether(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := make([]loop.Item, rapid.IntRange(1, 30).Draw(t, "items"))
		for i := range items {
			items[i] = loop.Item{Key: strconv.Itoa(i), Done: rapid.IntRange(0, 4).Draw(t, "done") == 0}
			if on := rapid.IntRange(0, 3*len(items)).Draw(t, "dependency"); on < len(items) {
				items[i].DependsOn = []string{strconv.Itoa(on)}
			}
		}
		count, shardOf := rapid.IntRange(1, 8).Draw(t, "shards"), map[string]int{}
		for shard := 1; shard <= count; shard++ {
			for _, key := range Share(items, shard, count) {
				if shardOf[key] != 0 {
					t.Fatalf("item %s is in shards %d and %d", key, shardOf[key], shard)
				}
				shardOf[key] = shard
			}
		}
		for _, item := range items {
			if !item.Done && shardOf[item.Key] == 0 {
				t.Fatalf("item %s is in no shard", item.Key)
			}
			for _, key := range item.DependsOn {
				if shardOf[key] != shardOf[item.Key] {
					t.Fatalf("item %s is apart from %s", item.Key, key)
				}
			}
		}
	})
}

func TestIndependentItemsAreDealtInTurn(t *testing.T) {
	var items []loop.Item
	for _, key := range strings.Fields("a b c d e") {
		items = append(items, loop.Item{Key: key})
	}
	if got := Share(items, 2, 2); !slices.Equal(got, []string{"b", "d"}) {
		t.Errorf("got %q", got)
	}
}

func TestWhichItemsRunSideBySide(t *testing.T) {
	groups := [][]string{{"A", "B"}, {"B", "C"}}
	for _, c := range []struct {
		running, next string
		groups        [][]string
		want          bool
	}{
		{"A B", "D", nil, true}, {"A", "A", nil, false},
		{"", "conflicted", nil, true}, {"A", "conflicted", nil, false},
		{"A", "B", groups, true}, {"A", "C", groups, false}, {"A B", "C", groups, false},
		{"", "D", groups, true}, {"D", "A", groups, false},
	} {
		var beside []*attempt
		for id := range strings.FieldsSeq(c.running) {
			beside = append(beside, &attempt{Key: id, ID: id})
		}
		last := &attempt{Conflicted: c.next == "conflicted"}
		if got := mayStart(loop.Item{Key: c.next, ID: c.next}, last, beside, c.groups); got != c.want {
			t.Errorf("%s beside %q with the groups %v: got %v", c.next, c.running, c.groups, got)
		}
	}
}

func manifestWith(old, replacement string) string {
	hash := strings.Repeat("a", 40)
	good := `{"format":1,"source":{"file":"prd.json"},"attempts":[{"key":"A","base":"` + hash + `","tip":"b` + hash[1:] + `","stage":"finished"}]}`
	return strings.Replace(good, old, replacement, 1)
}

func TestManifestsThatAreRefused(t *testing.T) {
	for _, c := range [][2]string{{`"format":1`, `"format":2`}, {"prd.json", "../prd.json"}, {`"tip":"b`, `"tip":"--output=`}, {`"A"`, `""`}, {"]}", ""}} {
		if _, err := parseManifest(manifestWith(c[0], c[1])); err == nil {
			t.Errorf("accepted %q in place of %q", c[1], c[0])
		}
	}
	if _, err := parseManifest(manifestWith("", "")); err != nil {
		t.Error(err)
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(manifestWith(`"finished"`, `"working","dir":"elsewhere","branch":"main"`))
	f.Fuzz(func(t *testing.T, message string) {
		shard, _ := parseManifest(message)
		for _, a := range shard.Attempts {
			if a.Dir != "" || a.Branch != "" || a.Stage == working || a.Stage == merged {
				t.Errorf("a bundle names a worktree or a branch to remove: %+v", a)
			}
		}
	})
}
