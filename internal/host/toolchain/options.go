package toolchain

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The limits on one source's options. Linux starts no program with a longer argument.
const (
	maxOptions     = 4096
	maxOptionBytes = 128<<10 - 1
)

func checkLimits(options []string) error {
	if len(options) > maxOptions {
		return fmt.Errorf("a source has at most %d options", maxOptions)
	}
	if i := slices.IndexFunc(options, func(option string) bool { return len(option) > maxOptionBytes }); i >= 0 {
		return fmt.Errorf("an option has at most %d bytes, and %.20q… has more", maxOptionBytes, options[i])
	}
	return nil
}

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
	if err := checkLimits(s.Options); err != nil {
		return nil, err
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
