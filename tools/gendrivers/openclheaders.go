package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// api is what Khronos's headers say.
type api struct {
	constants map[string]string // in C, by name without "CL_"
	functions map[string]prototype
	table     []string // the names in the loader's table, in order
}

type prototype struct {
	words int
	// returns is the name of one of the driver's constants.
	returns string
}

var (
	comment     = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*`)
	definition  = regexp.MustCompile(`(?m)^#define CL_(\w+)[ \t]+(\S.*?)\s*$`)
	declaration = regexp.MustCompile(`(?s)extern CL_API_ENTRY([^;(]*?)CL_API_CALL\s+cl(\w+)\s*\((.*?)\)[\w\s]*;`)
	parentheses = regexp.MustCompile(`\([^()]*\)`)
	tableBody   = regexp.MustCompile(`(?s)struct _cl_icd_dispatch\s*\{(.*?)\}`)
	tableMember = regexp.MustCompile(`cl(\w+);`)
)

func readHeaders(dir string) (*api, error) {
	var headers []byte
	for _, name := range []string{"cl.h", "cl_ext.h", "cl_gl.h", "cl_egl.h", "cl_icd.h"} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, fmt.Errorf("%w (apt install opencl-c-headers)", err)
		}
		headers = append(headers, data...)
	}
	text := comment.ReplaceAllString(string(headers), "")
	a := &api{constants: map[string]string{}, functions: map[string]prototype{}}
	for _, match := range definition.FindAllStringSubmatch(text, -1) {
		a.constants[match[1]] = match[2]
	}
	for _, match := range declaration.FindAllStringSubmatch(text, -1) {
		p, params := prototype{returns: "returnsPlain"}, parentheses.ReplaceAllString(match[3], "")
		if strings.TrimSpace(params) != "void" {
			p.words = 1 + strings.Count(params, ",")
		}
		if strings.Contains(match[1], "cl_int") {
			p.returns = "returnsStatus"
		} else if strings.Contains(params, "errcode_ret") {
			p.returns = "returnsWithCode"
		}
		a.functions[match[2]] = p
	}
	body := tableBody.FindStringSubmatch(text)
	if body == nil {
		return nil, fmt.Errorf("%s has no dispatch table", dir)
	}
	for _, match := range tableMember.FindAllStringSubmatch(body[1], -1) {
		a.table = append(a.table, match[1])
	}
	return a, nil
}
