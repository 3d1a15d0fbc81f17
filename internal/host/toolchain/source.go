package toolchain

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/host/cache"
	"github.com/spirv2ll/spirv2ll/internal/host/readlog"
	"github.com/spirv2ll/spirv2ll/internal/host/textfile"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Source is a program to compile to SPIR-V.
type Source struct {
	Text []byte
	// Path names the source. If that file holds exactly Text, messages and
	// debug information name it.
	Path string
	// IncludeDir is searched for included files.
	IncludeDir string
	// Options are -D, -U and -I, and some of the compiler's own.
	Options []string
	// Entry is NAME[:MODEL], for a language whose compiler takes one function as the entry point.
	Entry string
	Debug bool
	// Headers are OpenCL C's included files that are on no disk, by their names. They are found first.
	Headers map[string]string
	// NotesKernels has a module from OpenCL C record what [openclc.ReadNotes] returns.
	NotesKernels bool
}

// Output is a compiled Source.
type Output struct {
	SPIRV    []byte
	Includes []string // the other files that were read
	Log      string   // the warnings of OpenCL C's compiler
}

// The names that a front end uses in its scratch folder.
const (
	outputName  = "out.spv"
	depfileName = "out.d"   // need not exist
	logName     = "out.log" // nor this
)

// IsOpenCL reports whether a file's name is that of OpenCL C.
func IsOpenCL(path string) bool { return strings.EqualFold(filepath.Ext(path), ".cl") }

// frontEnd compiles the file input to outputName in the scratch folder dir, and lists what it read in depfileName.
type frontEnd = func(dir, input, includeDir string) error

// compile runs a front end in a scratch folder, unless the cache has its
// result. tools and options are all that shapes the result beside the source.
func (s Source) compile(ctx context.Context, extension string, tools, options []string, build frontEnd) (Output, error) {
	// Front ends read CRLF themselves, and then they name the user's file.
	if text := textfile.Decode(s.Text); !bytes.Equal(text, s.Text) && !bytes.Equal(text, bytes.ReplaceAll(s.Text, []byte("\r\n"), []byte("\n"))) {
		s.Text, s.Path = text, ""
	}
	if info, err := os.Stat(s.Path); err != nil || !info.Mode().IsRegular() || !s.isUnchanged() { // a pipe cannot be read again
		s.Path = ""
	}
	input, err := filepath.Abs(s.Path)
	if err != nil {
		return Output{}, err
	}
	if s.Path == "" {
		input = "source" + extension
	}
	store, key := s.cacheEntry(input, tools, options)
	if entry, ok := store.Get(key); ok {
		log, module, _ := bytes.Cut(entry, []byte{0})
		return Output{SPIRV: module, Log: string(log)}, nil
	}
	out, err := s.compileInScratch(input, build)
	if err != nil {
		return Output{}, err
	}
	readlog.Note(ctx, out.Includes...)
	m, err := spirv.Parse(out.SPIRV)
	if err != nil {
		return Output{}, fmt.Errorf("%w (%w)", errIncomplete, err)
	}
	if store != nil && len(out.Includes) == 0 && s.isUnchanged() && m.Check() == nil {
		store.Put(key, slices.Concat([]byte(strings.ReplaceAll(out.Log, "\x00", "")), []byte{0}, out.SPIRV))
	}
	return out, nil
}

func (s Source) compileInScratch(input string, build frontEnd) (out Output, err error) {
	includeDir, err := filepath.Abs(s.IncludeDir)
	if err != nil {
		return out, err
	}
	out.SPIRV, err = inScratch(outputName, func(dir string) error {
		if s.Path == "" {
			if err := os.WriteFile(filepath.Join(dir, input), s.Text, 0o600); err != nil {
				return err
			}
		}
		if err := build(dir, input, includeDir); err != nil {
			return err
		}
		log, _ := os.ReadFile(filepath.Join(dir, logName))
		out.Log = string(log)
		rule, _ := os.ReadFile(filepath.Join(dir, depfileName))
		// What is in the scratch folder is our own.
		out.Includes = slices.DeleteFunc(prerequisites(string(rule)), func(path string) bool {
			return path == input || !filepath.IsAbs(path) || filepath.Dir(path) == dir
		})
		return nil
	})
	return out, err
}

// cacheEntry returns where the result belongs. The cache is nil if more than a key can hold may shape it.
func (s Source) cacheEntry(input string, tools, options []string) (*cache.Cache, cache.Key) {
	self, isKnown := cache.OwnStamp()
	if !isKnown || looksOutside(string(s.Text)) || slices.ContainsFunc(options, definesLookOutside) {
		return nil, cache.Key{}
	}
	facts := append([]string{"front end", self, input, strconv.FormatBool(s.NotesKernels)}, options...)
	for _, program := range tools {
		stamp, ok := cache.Stamp(program)
		if !ok {
			return nil, cache.Key{}
		}
		facts = append(facts, stamp)
	}
	return cache.Default(), cache.NewKey(s.Text, facts...)
}

// looksOutside reports whether a source may ask for what no list of dependencies
// shows: a system's header, whether a file exists, or the time.
func looksOutside(text string) bool {
	text = strings.NewReplacer("\\\r\n", "", "\\\n", "").Replace(text)
	return slices.ContainsFunc([]string{"include", "import", "__has_", "__DATE__", "__TIME"}, func(word string) bool { return strings.Contains(text, word) })
}

func definesLookOutside(option string) bool {
	return strings.HasPrefix(option, "-D") && looksOutside(option)
}

// isUnchanged reports whether the file that the front end read still holds the text that the key was made of.
func (s Source) isUnchanged() bool {
	if s.Path == "" {
		return true
	}
	now, err := os.ReadFile(s.Path)
	return err == nil && bytes.Equal(now, s.Text)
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
