package toolchain

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/host/cache"
	"github.com/spirv2ll/spirv2ll/internal/host/textfile"
)

// Source is a program to compile to SPIR-V.
type Source struct {
	Text []byte
	// Path is the file that holds exactly Text, if there is one. Messages and
	// debug information then name it.
	Path string
	// IncludeDir is searched for included files.
	IncludeDir string
	Debug      bool
}

// Output is a compiled Source.
type Output struct {
	SPIRV    []byte
	Includes []string // the other files that were read
}

// The names that a front end uses in its scratch folder.
const (
	outputName  = "out.spv"
	depfileName = "out.d"
)

// compile runs a front end in a scratch folder, unless the cache has its
// result. tools and options are all that shapes the result beside the source.
func (s Source) compile(extension string, tools, options []string, frontEnd func(dir, input, includeDir string) error) (Output, error) {
	// Front ends read CRLF themselves, and then they name the user's file.
	if text := textfile.Decode(s.Text); !bytes.Equal(text, s.Text) && !bytes.Equal(text, bytes.ReplaceAll(s.Text, []byte("\r\n"), []byte("\n"))) {
		s.Text, s.Path = text, ""
	}
	input, err := filepath.Abs(s.Path)
	if err != nil {
		return Output{}, err
	}
	if s.Path == "" {
		input = "source" + extension
	}
	includeDir, err := filepath.Abs(s.IncludeDir)
	if err != nil {
		return Output{}, err
	}
	store, facts := cache.Default(), append([]string{"front end", extension, input}, options...)
	for _, tool := range tools {
		stamp, ok := cache.Stamp(tool)
		if !ok {
			store = nil
		}
		facts = append(facts, stamp)
	}
	// The key does not cover included files.
	includes := bytes.Contains(s.Text, []byte("include"))
	if includes {
		store = nil
	}
	key := cache.NewKey(s.Text, facts...)
	if module, ok := store.Get(key); ok {
		return Output{SPIRV: module}, nil
	}
	var out Output
	out.SPIRV, err = inScratch(outputName, func(dir string) error {
		if s.Path == "" {
			if err := os.WriteFile(filepath.Join(dir, input), s.Text, 0o600); err != nil {
				return err
			}
		}
		if err := frontEnd(dir, input, includeDir); err != nil || !includes {
			return err
		}
		rule, err := os.ReadFile(filepath.Join(dir, depfileName))
		out.Includes = slices.DeleteFunc(prerequisites(string(rule)), func(path string) bool { return path == input })
		return err
	})
	if err == nil {
		store.Put(key, out.SPIRV)
	}
	return out, err
}

// prerequisites reads the right-hand side of one Make rule.
func prerequisites(rule string) []string {
	_, list, _ := strings.Cut(rule, ": ")
	const space = "\x00"
	list = strings.NewReplacer("\\\r\n", " ", "\\\n", " ", `\ `, space, `\#`, "#", `\:`, ":", "$$", "$").Replace(list)
	paths := strings.Fields(list)
	for i := range paths {
		paths[i] = strings.ReplaceAll(paths[i], space, " ")
	}
	return paths
}
