// Package piglit reads and runs the OpenCL program tests of Mesa's piglit.
package piglit

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/internal/openclc"
)

// Program is a parsed test file.
type Program struct {
	source      string // or else in sourceFile
	sourceFile  string
	options     []string
	version     int // of OpenCL C, times ten
	expectError bool
	cases       []*testCase
}

// testCase is one [test] section. The [config] section gives its defaults.
type testCase struct {
	line          int
	name, kernel  string
	dimensions    int
	global, local [3]uint64 // local is zero if we may choose
	offset        [3]uint64
	expectFailure bool
	in, out       []*argument
}

// HasHeader reports whether OpenCL C source has a test's description in a comment.
func HasHeader(source string) bool { return strings.Contains(source, "/*!") }

// Parse reads OpenCL C with the description between /*! and !*/, or, if
// isSource is false, a description alone. The error is a [harness.SkipError]
// if the test needs what we lack.
func Parse(text string, isSource bool) (*Program, error) {
	p, number := &Program{version: 12}, 0
	if isSource {
		before, rest, _ := strings.Cut(text, "/*!")
		header, _, closed := strings.Cut(rest, "!*/")
		if !closed {
			return nil, errors.New("there is no description between /*! and !*/")
		}
		p.source, text, number = text, header, strings.Count(before, "\n")
	}
	defaults := &testCase{dimensions: 1, global: [3]uint64{1, 1, 1}}
	var current *testCase
	var statement string
	start := 0
	for line := range strings.Lines(text + "\n\n") {
		number++
		if statement == "" {
			start = number
		}
		if trimmed := strings.TrimSpace(line); !isSource && trimmed == "[program source]" {
			_, p.source, _ = strings.Cut(text, trimmed)
			break
		}
		line, _, _ = strings.Cut(line, "#")
		line, continued := strings.CutSuffix(strings.TrimSpace(line), `\`)
		statement += line
		if continued {
			statement += " "
			continue
		}
		var err error
		switch key, value, isSetting := strings.Cut(statement, ":"); {
		case strings.TrimSpace(statement) == "":
		case statement == "[config]":
			current = defaults
		case statement == "[test]":
			current = new(*defaults)
			current.line, current.name, current.in, current.out = start, "", nil, nil
			p.cases = append(p.cases, current)
		case !isSetting || current == nil:
			err = fmt.Errorf("%.40q is not a section or a setting in one", statement)
		default:
			err = p.set(current, current == defaults, start, strings.TrimSpace(key), strings.TrimSpace(value))
		}
		if err != nil {
			return nil, harness.AtLine(start, err)
		}
		statement = ""
	}
	if current == nil || p.source == "" && p.sourceFile == "" {
		return nil, errors.New("the file has no [config] section, or no program")
	}
	return p, nil
}

// set applies a setting that either kind of section can have.
func (p *Program) set(c *testCase, isConfig bool, line int, key, value string) (err error) {
	switch key {
	case "name":
		c.name = value
	case "kernel_name":
		c.kernel = value
	case "dimensions":
		c.dimensions, err = strconv.Atoi(value)
		if err != nil || c.dimensions < 1 || c.dimensions > 3 {
			return fmt.Errorf("there can be 1 to 3 dimensions, not %q", value)
		}
	case "global_size":
		c.global, err = parseSize(value)
	case "local_size":
		c.local, err = parseSize(value)
	case "global_offset":
		c.offset, err = parseSize(value)
	case "expect_test_fail":
		c.expectFailure, err = strconv.ParseBool(value)
	case "arg_in", "arg_out":
		if isConfig {
			return fmt.Errorf("%s belongs in a [test]", key)
		}
		var a *argument
		a, err = parseArgument(line, strings.Fields(value))
		if key == "arg_in" {
			c.in = append(c.in, a)
		} else {
			c.out = append(c.out, a)
		}
	default:
		return p.configure(key, value)
	}
	return err
}

func (p *Program) configure(key, value string) (err error) {
	switch key {
	case "build_options":
		p.options = strings.Fields(value)
	case "program_source_file":
		p.sourceFile = value
	case "expect_build_fail":
		p.expectError, err = strconv.ParseBool(value)
	case "need_image_support":
		_, err = strconv.ParseBool(value)
	case "clc_version_min", "clc_version_max":
		var version int
		version, err = strconv.Atoi(value)
		if key == "clc_version_min" {
			p.version = max(p.version, version)
		} else if version != 0 {
			p.version = min(p.version, version)
		}
	case "require_device_extensions", "require_platform_extensions":
		for name := range strings.FieldsSeq(value) {
			if !openclc.Implements(name) {
				return harness.Needs("%s", name)
			}
		}
	case "platform_regex", "device_regex":
		return harness.Needs("a platform or device that matches %s", value)
	case "program_binary_file":
		return harness.Needs("a vendor's program binary")
	default:
		return fmt.Errorf("unknown setting %q", key)
	}
	return err
}

func parseSize(text string) (size [3]uint64, err error) {
	if strings.EqualFold(text, "NULL") {
		return size, nil
	}
	fields := strings.Fields(text)
	if len(fields) < 1 || len(fields) > 3 {
		return size, fmt.Errorf("%q is not one to three numbers", text)
	}
	for i, field := range fields {
		size[i], err = strconv.ParseUint(field, 0, 64)
		if err != nil {
			return size, fmt.Errorf("%q is not a size", field)
		}
	}
	return size, nil
}
