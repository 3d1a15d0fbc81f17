package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/host/cache"
)

// envAsCommand has the test binary be the command, and so its children too.
const envAsCommand = "SPIRV2LL_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(envAsCommand) != "" {
		main()
	}
	m.Run()
}

// sandbox is a folder with a copy of testdata, in which the command runs.
type sandbox struct {
	*testing.T
	dir string
	env []string
}

func newSandbox(t *testing.T) *sandbox {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "café au lait")
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	return &sandbox{t, dir, []string{envAsCommand + "=1", cache.EnvDir + "=" + t.TempDir()}}
}

// command prepares a command line, whose arguments have no spaces.
func (s *sandbox) command(line string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		s.Fatal(err)
	}
	cmd := exec.CommandContext(s.Context(), self, strings.Fields(line)...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), s.env...)
	return cmd
}

// expect runs a command line, checks its status and that its messages have a
// text, and returns its standard output.
func (s *sandbox) expect(line string, status int, message string) string {
	s.Helper()
	var messages strings.Builder
	cmd := s.command(line)
	cmd.Stderr = &messages
	output, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != status || !strings.Contains(messages.String(), message) {
		s.Errorf("%s\ngave %v: %s\nwant status %d: %s", line, err, messages.String(), status, message)
	}
	return string(output)
}

// prints checks all that a command line that succeeds writes to standard output.
func (s *sandbox) prints(line, want string) {
	s.Helper()
	if got := s.expect(line, 0, ""); got != want {
		s.Errorf("%s\nprinted %q, want %q", line, got, want)
	}
}

// shell runs a script with spirv2ll on PATH and a copy of examples at hand, and
// returns its standard output.
func (s *sandbox) shell(script string) string {
	s.Helper()
	bin := s.TempDir()
	self, err := os.Executable()
	if err == nil {
		err = os.Symlink(self, filepath.Join(bin, "spirv2ll"))
	}
	if _, absent := os.Stat(filepath.Join(s.dir, "examples")); err == nil && absent != nil {
		err = os.CopyFS(filepath.Join(s.dir, "examples"), os.DirFS("../../examples"))
	}
	if err != nil {
		s.Fatal(err)
	}
	var messages strings.Builder
	cmd := exec.CommandContext(s.Context(), "bash", "-euxc", script)
	cmd.Dir, cmd.Stderr = s.dir, &messages
	cmd.Env = append(append(os.Environ(), s.env...), "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	output, err := cmd.Output()
	if err != nil {
		s.Fatalf("%v:\n%s", err, &messages)
	}
	return string(output)
}

func (s *sandbox) write(name string, data []byte) {
	s.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, name), data, 0o600); err != nil {
		s.Fatal(err)
	}
}

func (s *sandbox) read(name string) []byte {
	s.Helper()
	data, err := os.ReadFile(filepath.Join(s.dir, name))
	if err != nil {
		s.Fatal(err)
	}
	return data
}

func TestWrongUsage(t *testing.T) {
	s := newSandbox(t)
	for line, message := range map[string]string{
		"":                           "usage:",
		"rnu":                        `did you mean "run"?`,
		"x.spv --taget cpu":          `did you mean "--target"?`,
		"x.spv --target nvptz":       `did you mean "nvptx"?`,
		"x.spv --lanes 8":            "for target cpu",
		"x.spv --bounds robust":      "checks no bounds",
		"x.spv --check":              "checks no bounds",
		"x.spv -o x.o":               "use target cpu",
		"x.comp -o x.spv":            "as or dis",
		"x.spv y.spv":                "-o DIR",
		"a/x.spv b/x.spv -o out":     "both be written",
		"scale.comp -o scale.comp":   "would replace the input",
		"run x.spv":                  "--groups",
		"run x.spv --groups 1,2,3,4": "up to three",
		"conform . --shard 0/2":      "from 1 to N",

		"x.spv --target nvptx --barrier split": "barrier convergent",
		"run x.spv --groups 1 --lanes 3":       "1, 4, 8, 16, 32 or 64",
	} {
		s.expect(line, statusUsage, message)
	}
}

func TestAnUnknownCPUIsRefusedInTextToo(t *testing.T) {
	newSandbox(t).expect("scale.comp --target cpu --triple x86_64-linux-gnu --cpu haswel", statusFailed, `did you mean "haswell"?`)
}

func TestWithoutLLVM(t *testing.T) {
	s := newSandbox(t)
	s.env = append(s.env, "SPIRV2LL_LLVM=./absent.so")
	s.expect("entries.spvasm", 0, "")
	s.expect("entries.spvasm -o out.bc", statusFailed, "no usable libLLVM")
	if report := s.expect("doctor", statusFailed, ""); !strings.Contains(report, "absent.so") {
		t.Errorf("doctor says:\n%s", report)
	}
}

func TestConformWithNoTestsFails(t *testing.T) {
	if got := newSandbox(t).expect("conform .", statusFailed, ""); got != "0 passed, 0 failed, 0 skipped\n" {
		t.Errorf("printed %q", got)
	}
}
