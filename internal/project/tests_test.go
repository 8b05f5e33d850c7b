package project

import (
	"strings"
	"testing"
)

func TestLooksLikeTest(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "a_test.go test_a.py a.test.tsx a.spec.js a_spec.rb src/test/A.java ATest.java A.Tests/B.cs tests/a.rs __tests__/a.js testdata/in.txt test.sh a.bats conftest.py",
		false: "latest.go contest/a.py attest.js docs/spec.md test-results.xml testing.go main.go tests/__pycache__/a.pyc",
	} {
		for name := range strings.FieldsSeq(names) {
			if LooksLikeTest(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}

func TestIsTest(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "a_test.go test_a.py a.test.ts spec/aSpec.js src/tests.rs tests/a.rs fixtures/a.json out.golden testdata/a.go",
		false: "spec/parser.go api_spec.py test_mode.go openApiSpec.ts snapshots/store.go tests/README.md test_util.rs",
	} {
		for name := range strings.FieldsSeq(names) {
			if IsTest(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}
