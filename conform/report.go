package conform

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
)

// reportVersion numbers the JSON form of a report.
const reportVersion = 1

// Report has a result for each file, in the order in which they were found.
type Report struct {
	Results []Result
}

// Count returns how many files had an outcome.
func (r *Report) Count(status Status) int {
	n := 0
	for _, result := range r.Results {
		if result.Status == status {
			n++
		}
	}
	return n
}

// OK reports whether some test passed and none failed.
func (r *Report) OK() bool { return r.Count(Pass) > 0 && r.Count(Fail) == 0 }

// String returns a line like "12 passed, 1 failed, 0 skipped".
func (r *Report) String() string {
	return fmt.Sprintf("%d passed, %d failed, %d skipped", r.Count(Pass), r.Count(Fail), r.Count(Skip))
}

// JSON returns {"version": 1, "results": [{"file", "status", "reason", "seconds"}]}.
func (r *Report) JSON() []byte {
	text, _ := json.MarshalIndent(struct { // strings and finite numbers always encode
		Version int      `json:"version"`
		Results []Result `json:"results"`
	}{reportVersion, r.Results}, "", "  ")
	return append(text, '\n')
}

// JUnit returns the report as the XML that CI servers read.
func (r *Report) JUnit() []byte {
	out := fmt.Appendf(nil, `<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="spirv2ll conform" tests="%d" failures="%d" errors="0" skipped="%d">
`, len(r.Results), r.Count(Fail), r.Count(Skip))
	for _, result := range r.Results {
		out = fmt.Appendf(out, `    <testcase classname="%s" name="%s" time="%.3f">`,
			escapeXML(filepath.Dir(result.File)), escapeXML(filepath.Base(result.File)), result.Seconds)
		if element := map[Status]string{Fail: "failure", Skip: "skipped"}[result.Status]; element != "" {
			out = fmt.Appendf(out, `<%s message="%s"/>`, element, escapeXML(result.Reason))
		}
		out = append(out, "</testcase>\n"...)
	}
	return append(out, "  </testsuite>\n</testsuites>\n"...)
}

// escapeXML makes any bytes an attribute's value. Package encoding/xml would
// add to the start-up of every program that imports this one.
func escapeXML(text string) string {
	text = strings.Map(func(c rune) rune {
		if c < ' ' && c != '\n' || c == 0xfffe || c == 0xffff {
			return '\ufffd'
		}
		return c
	}, text)
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\n", "&#10;").Replace(text)
}
