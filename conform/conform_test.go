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
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
)

func TestFromAGoTest(t *testing.T) {
	t.Run("with (odd) name", func(t *testing.T) {
		if report := conform.Test(t, conform.Options{}, "testdata"); report.Count(conform.Pass) != 8 {
			t.Errorf("got %v, want 8 passed", report)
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
	for _, name := range []string{"buffers.amber", "image.amber", "draw.amber", "matrix.vkscript", "kernel.cl"} {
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
	if len(results) != 13 {
		t.Errorf("%d values were altered, want 13", len(results))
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
		"unwritten.cl":   {kernelTest("", ""), conform.Fail, "expected 0"},
		"plugin.cl":      {kernelTest("build_options: -fplugin=absent.so", "*p = 0;"), conform.Fail, "not an OpenCL build option"},
		"extension.cl":   {kernelTest("require_device_extensions: cl_amd_x", ""), conform.Skip, "needs cl_amd_x"},
		"setting.cl":     {kernelTest("colour: red", "*p = 0;"), conform.Fail, `line 3: unknown setting "colour"`},
		"windows.amber":  {"\ufeff" + strings.ReplaceAll(buffers, "\n", "\r\n"), conform.Pass, ""},
		"unknown.amber":  {buffers + "CHECK points", conform.Fail, `unknown command "CHECK"`},
		"trailing.amber": {buffers + "EXPECT points EQ_BUFFER wanted NOT", conform.Fail, `"NOT" is not expected`},
		"beyond.amber":   {buffers + "EXPECT unused IDX 0 EQ 0 0", conform.Fail, "unused has 4"},
		"feature.amber":  {"#!amber\nDEVICE_FEATURE geometryShader", conform.Skip, "needs geometryShader"},
		"graphics.amber": {"#!amber\nSHADER geometry g GLSL\nEND", conform.Skip, "needs a geometry shader"},
		"empty.amber":    {"", conform.Fail, "no commands"},
		"outside.amber":  {"#!amber\nBUFFER b DATA_TYPE int32 SIZE 1 FILE TEXT ../x\nEXPECT b IDX 0 EQ 0", conform.Fail, "outside"},
		"binary.amber":   {"#!amber\nSHADER compute s SPIRV-BIN\nEND", conform.Fail, "needs a FILE"},
		"padding.amber":  {read(t, "struct.amber") + "EXPECT tight IDX 4 EQ 0", conform.Fail, "no member of tight starts there"},
		"stride.amber":   {strings.Replace(read(t, "draw.amber"), "corners LOCATION 0", "corners LOCATION 0 FORMAT R32G32B32_SFLOAT", 1), conform.Pass, ""},
		"tight.amber": {strings.NewReplacer("vec3<float>", "R32G32B32_SFLOAT", "corners LOCATION 0", "corners LOCATION 0 FORMAT R32G32B32_SFLOAT").
			Replace(read(t, "draw.amber")), conform.Pass, ""},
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

func TestScriptsReadModulesAndPictures(t *testing.T) {
	const source = `#version 450
		layout(binding = 0) uniform sampler2D picture;
		layout(binding = 1) buffer Out { vec4 colour; };
		void main() { colour = texelFetch(picture, ivec2(1, 0), 0); }`
	conform.Serve()
	module, err := toolchain.GLSL(t.Context(), toolchain.Source{Text: []byte(source)}, "comp", "spv1.0")
	if err != nil {
		t.Fatal(err)
	}
	picture, err := datafile.EncodePNG(datafile.Array{Type: datafile.U8, Shape: []int{1, 2, 3}, Data: []byte{1, 2, 3, 255, 0, 51}})
	if err != nil {
		t.Fatal(err)
	}
	const script = `#!amber
		SHADER compute s SPIRV-BIN FILE module.spv
		BUFFER picture FORMAT B8G8R8A8_UNORM FILE PNG picture.png
		BUFFER copy FORMAT B8G8R8A8_UNORM
		BUFFER black DATA_TYPE B8G8R8A8_UNORM DATA 0 0 0 255 0 0 0 255 END
		BUFFER out DATA_TYPE float SIZE 4 FILL 0
		SAMPLER nearest
		PIPELINE compute p
		  ATTACH s
		  BIND BUFFER picture AS combined_image_sampler SAMPLER nearest DESCRIPTOR_SET 0 BINDING 0
		  BIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING 1
		END
		RUN p 1 1 1
		EXPECT out IDX 0 TOLERANCE 1e-6 EQ 1 0 0.2 1
		COPY picture TO copy
		EXPECT copy IDX 0 0 SIZE 1 1 EQ_RGB 1 2 3
		EXPECT copy EQ_HISTOGRAM_EMD_BUFFER black TOLERANCE `
	// Red moves by 1 and by 255 of the 256 bins, so by half of them on average.
	results := run(t, conform.Options{}, map[string]string{
		"module.spv": string(module.SPIRV), "picture.png": string(picture), "near.amber": script + "0.5", "far.amber": script + "0.49",
	})
	if near, far := results["near.amber"], results["far.amber"]; near.Status != conform.Pass || !strings.Contains(far.Reason, "apart, got 0.5") {
		t.Errorf("got %v and %v", near, far)
	}
}

func TestDataIsInMemoryOrderAndAColoursToleranceMeansSomething(t *testing.T) {
	const script = `#!amber
		SHADER compute s GLSL
		#version 450
		layout(binding = 0) uniform samplerBuffer texels;
		layout(binding = 1, rgba8) writeonly uniform image2D picture;
		void main() { imageStore(picture, ivec2(0), texelFetch(texels, 1)); }
		END
		BUFFER texels DATA_TYPE B8G8R8_UNORM DATA 1 2 3 100 110 120 END
		IMAGE picture FORMAT R8G8B8A8_UNORM DIM_2D WIDTH 1 HEIGHT 1 FILL 0
		PIPELINE compute p
		  ATTACH s
		  BIND BUFFER texels AS uniform_texel_buffer DESCRIPTOR_SET 0 BINDING 0
		  BIND BUFFER picture AS storage_image DESCRIPTOR_SET 0 BINDING 1
		END
		RUN p 1 1 1
		EXPECT picture IDX 0 0 SIZE 1 1 EQ_RGB `
	// The swapped colour is 20 steps away, or 0.078 of full scale.
	cases := map[string]conform.Status{
		"120 110 100":                conform.Pass,
		"100 110 120 TOLERANCE 1":    conform.Fail,
		"100 110 120 TOLERANCE 20":   conform.Pass,
		"100 110 120 TOLERANCE 0.07": conform.Fail,
		"100 110 120 TOLERANCE 0.08": conform.Pass,
	}
	files := map[string]string{}
	for colour := range cases {
		files[colour+".amber"] = script + colour
	}
	results := run(t, conform.Options{Jobs: 1}, files)
	for colour, want := range cases {
		if r := results[colour+".amber"]; r.Status != want || want == conform.Fail && !strings.Contains(r.Reason, "expected 100, got 120") {
			t.Errorf("%s: got %s: %s; want %s", colour, r.Status, r.Reason, want)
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
	slices.Sort(seen)
	if strings.Join(seen, "") != "abcde" {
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
