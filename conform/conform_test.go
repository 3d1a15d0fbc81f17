package conform_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/spirv2ll/spirv2ll/conform"
)

func TestFromAGoTest(t *testing.T) {
	t.Run("with (odd) name", func(t *testing.T) {
		if report := conform.Test(t, conform.Options{}, "testdata"); report.Count(conform.Pass) != 4 {
			t.Errorf("got %v, want 4 passed", report)
		}
	})
}

// quiet is a conform.T that takes failing scripts calmly.
type quiet struct{ *testing.T }

func (quiet) Errorf(string, ...any) {}
func (quiet) Logf(string, ...any)   {}

// run writes files to a folder and runs them. It returns the results by name.
func run(t *testing.T, opts conform.Options, files map[string]string) map[string]conform.Result {
	t.Helper()
	conform.Serve() // before a worker makes a folder that nobody would remove
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	results := map[string]conform.Result{}
	for _, result := range conform.Test(quiet{t}, opts, dir).Results {
		results[filepath.Base(result.File)] = result
	}
	return results
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAnAlteredValueFails(t *testing.T) {
	lastValue := regexp.MustCompile(`(\S+) #!$`)
	files := map[string]string{}
	for _, name := range []string{"buffers.amber", "image.amber", "matrix.vkscript", "kernel.cl"} {
		lines := strings.Split(read(t, name), "\n")
		for i, line := range lines {
			if match := lastValue.FindStringSubmatch(line); match != nil {
				value, _ := strconv.ParseFloat(match[1], 64)
				altered := slices.Clone(lines)
				altered[i] = strings.TrimSuffix(line, match[0]) + fmt.Sprint(value+1)
				files[fmt.Sprintf("%d-%s", i+1, name)] = strings.Join(altered, "\n")
			}
		}
	}
	results := run(t, conform.Options{}, files)
	if len(results) != 11 {
		t.Errorf("%d values were altered, want 11", len(results))
	}
	for name, r := range results {
		line, _, _ := strings.Cut(name, "-")
		atLine := strings.HasPrefix(r.Reason, "line "+line+":") || strings.Contains(r.Reason, "as in wanted")
		if r.Status != conform.Fail || !atLine || !strings.Contains(r.Reason, "expected") || !strings.Contains(r.Reason, "got") {
			t.Errorf("%s: %s: %s", name, r.Status, r.Reason)
		}
	}
}

func kernelTest(settings, body string) string {
	return "/*!\n[config]\n" + settings + "\n[test]\nkernel_name: k\narg_out: 0 buffer int[1] 0\n!*/\n" +
		"kernel void k(volatile global int *p) {" + body + "}"
}

func TestOutcomes(t *testing.T) {
	buffers := read(t, "buffers.amber")
	cases := map[string]struct {
		text   string
		status conform.Status
		reason string
	}{
		"1-crash.cl":    {kernelTest("", "p[1 << 18] = 1;"), conform.Fail, "invalid memory access"},
		"2-after.amber": {buffers, conform.Pass, ""},
		"local.cl": {kernelTest("global_size: 8", "local int x; x = get_global_id(0); barrier(CLK_LOCAL_MEM_FENCE);"+
			"if (get_global_id(0) == 3) *p = x - 3;"), conform.Pass, ""},
		"unwritten.cl":     {kernelTest("", ""), conform.Fail, "expected 0"},
		"plugin.cl":        {kernelTest("build_options: -fplugin=absent.so", "*p = 0;"), conform.Fail, "not an OpenCL build option"},
		"extension.cl":     {kernelTest("require_device_extensions: cl_amd_x", ""), conform.Skip, "needs cl_amd_x"},
		"setting.cl":       {kernelTest("colour: red", "*p = 0;"), conform.Fail, `line 3: unknown setting "colour"`},
		"windows.amber":    {"\ufeff" + strings.ReplaceAll(buffers, "\n", "\r\n"), conform.Pass, ""},
		"unknown.amber":    {buffers + "CHECK points", conform.Fail, `unknown command "CHECK"`},
		"trailing.amber":   {buffers + "EXPECT points EQ_BUFFER wanted NOT", conform.Fail, `"NOT" is not expected`},
		"beyond.amber":     {buffers + "EXPECT unused IDX 0 EQ 0 0", conform.Fail, "unused has 4"},
		"feature.amber":    {"#!amber\nDEVICE_FEATURE geometryShader", conform.Skip, "needs geometryShader"},
		"graphics.amber":   {"#!amber\nSHADER vertex v PASSTHROUGH", conform.Skip, "needs a vertex shader"},
		"empty.amber":      {"", conform.Fail, "no commands"},
		"outside.amber":    {"#!amber\nBUFFER b DATA_TYPE int32 SIZE 1 FILE TEXT ../x\nEXPECT b IDX 0 EQ 0", conform.Fail, "outside"},
		"unknown.vkscript": {"[test]\nflip", conform.Fail, `unknown command "flip"`},
	}
	files := map[string]string{}
	for name, c := range cases {
		files[name] = c.text
	}
	results := run(t, conform.Options{Jobs: 1}, files)
	for name, c := range cases {
		if r := results[name]; r.Status != c.status || !strings.Contains(r.Reason, c.reason) {
			t.Errorf("%s: got %s: %s; want %s: %s", name, r.Status, r.Reason, c.status, c.reason)
		}
	}
}

func TestAHangFails(t *testing.T) {
	r := run(t, conform.Options{Timeout: 300 * time.Millisecond}, map[string]string{"hang.cl": kernelTest("", "while (*p) {}")})["hang.cl"]
	if r.Status != conform.Fail || !strings.Contains(r.Reason, "timeout") {
		t.Errorf("got %s: %s", r.Status, r.Reason)
	}
}

func TestShardsPartitionTheFiles(t *testing.T) {
	files := map[string]string{"a.amber": "", "b.amber": "", "c.amber": "", "d.amber": "", "e.amber": "", "f.txt": "", "g.cl": ""}
	var seen []string
	for shard := 1; shard <= 3; shard++ {
		for name := range run(t, conform.Options{Shard: shard, Shards: 3}, files) {
			seen = append(seen, name[:1])
		}
	}
	if slices.Sort(seen); strings.Join(seen, "") != "abcde" {
		t.Errorf("ran %v", seen)
	}
}

func TestReportsKeepTextAsText(t *testing.T) {
	const reason = "a < b & \"c\"\n]]>"
	report := conform.Report{Results: []conform.Result{{File: "d/é\x00.amber", Status: conform.Fail, Reason: reason}}}
	var fromJSON struct{ Results []conform.Result }
	if err := json.Unmarshal(report.JSON(), &fromJSON); err != nil || !slices.Equal(fromJSON.Results, report.Results) {
		t.Errorf("got %v, %v", fromJSON, err)
	}
	var fromXML struct {
		Failure struct {
			Message string `xml:"message,attr"`
		} `xml:"testsuite>testcase>failure"`
	}
	if err := xml.Unmarshal(report.JUnit(), &fromXML); err != nil || fromXML.Failure.Message != reason {
		t.Errorf("got %q, %v", fromXML.Failure.Message, err)
	}
}
