package project

import "testing"

func TestDetectTestsForCmd(t *testing.T) {
	expectOnThisSystem(t, "test", []detectCase{
		{files{"requirements.txt": "pytest", "a.py": "", ".venv/Scripts/python.exe": ""}, `".venv/Scripts/python.exe" -m pytest`},
		{files{"requirements.txt": "pytest", "a.py": "", "venv/Scripts/python.exe": ""}, `"venv/Scripts/python.exe" -m pytest`},
		// This environment was made in WSL.
		{files{"setup.py": "", "test_a.py": testCase, ".venv/bin/python": ""}, "python -m unittest discover -s ."},
		{files{"pom.xml": "", "mvnw": "", "mvnw.cmd": ""}, `.\mvnw.cmd -B test`},
		{files{"go.work": "use (\n\t./a\n\t\"./b c\"\n)\n", "a/go.mod": "", "b c/go.mod": ""}, `go test ./a/... "./b c/..."`},
	})
}
