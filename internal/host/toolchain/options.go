package toolchain

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// MaxOptions is the most options that one source is compiled with.
const MaxOptions = 4096

var errTooManyOptions = fmt.Errorf("a source has at most %d options", MaxOptions)

// Options joins macros, folders to include from and a compiler's own options into the list that [Source] takes.
func Options(defines, includeDirs []string, others ...string) (options []string) {
	for _, define := range defines {
		options = append(options, "-D"+define)
	}
	for _, dir := range includeDirs {
		options = append(options, "-I"+dir)
	}
	return append(options, others...)
}

// joinValues makes one word of each -D, -U and -I and its value, so that no value can be read as an option.
func joinValues(options []string) (joined []string) {
	for i := 0; i < len(options); i++ {
		option := options[i]
		if slices.Contains([]string{"-D", "-U", "-I"}, option) && i+1 < len(options) {
			i++
			option += options[i]
		}
		joined = append(joined, option)
	}
	return joined
}

// Anchor makes the folder of each -I absolute, starting at dir, since no compiler runs in the working folder.
func Anchor(options []string, dir string) ([]string, error) {
	options = joinValues(options)
	for i, option := range options {
		folder, isInclude := strings.CutPrefix(option, "-I")
		if !isInclude || folder == "" {
			continue
		}
		folder = strings.Trim(folder, `"`)
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(dir, folder)
		}
		path, err := filepath.Abs(folder)
		if err != nil {
			return nil, err
		}
		options[i] = "-I" + path
	}
	return options, nil
}

// sharedOptions are those of every compiler with a preprocessor, and the plain values of its others.
const sharedOptions = `-D[A-Za-z_]\w*(\([\w, .]*\))?(=.*)?|-U[A-Za-z_]\w*|-I.+|\w+`

// optionsFor lets through only what matches the tool's pattern. Compilers have other options that
// write files and load plugins, which a script or a graph from elsewhere must not reach.
func (t *Tool) optionsFor(s Source) ([]string, error) {
	if len(s.Options) > MaxOptions {
		return nil, errTooManyOptions
	}
	options, err := Anchor(s.Options, "")
	if err != nil || len(options) == 0 {
		return nil, err
	}
	allowed := regexp.MustCompile(`^(` + sharedOptions + `|` + t.options + `)$`)
	for _, option := range options {
		switch {
		case allowed.MatchString(option):
		case strings.HasPrefix(option, "-D"):
			return nil, fmt.Errorf("%q does not define a macro; write -D NAME or -D NAME=VALUE", option)
		default:
			return nil, fmt.Errorf("%q is not among the options that are passed to %s", option, t.Name)
		}
	}
	return lastDefinitions(options), nil
}

// lastDefinitions drops a macro that is defined again later, which glslang would refuse.
func lastDefinitions(options []string) (kept []string) {
	isDefined := map[string]bool{}
	for _, option := range slices.Backward(options) {
		name, _, _ := strings.Cut(option, "=")
		if !isDefined[name] {
			kept = append(kept, option)
		}
		isDefined[name] = strings.HasPrefix(name, "-D")
	}
	slices.Reverse(kept)
	return kept
}

// withValues gives each macro that has no value that of 1, as a C compiler does.
func withValues(options []string) []string {
	options = slices.Clone(options)
	for i, option := range options {
		if strings.HasPrefix(option, "-D") && !strings.Contains(option, "=") {
			options[i] += "=1"
		}
	}
	return options
}
