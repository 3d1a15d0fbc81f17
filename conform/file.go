package conform

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/conform/internal/amber"
	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/conform/internal/piglit"
	"github.com/spirv2ll/spirv2ll/internal/host/readlog"
	"github.com/spirv2ll/spirv2ll/internal/host/textfile"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
)

// find lists the files among paths, and the tests under the folders, in order.
func find(paths []string) (files []string, err error) {
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			files = append(files, root)
			continue
		}
		// The separator has a link to a folder followed.
		err = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && isTest(path) {
				files = append(files, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func isTest(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".amber", ".vkscript", ".shader_test", ".program_test":
		return true
	case ".cl": // others are included by tests; one that cannot be read is to fail, not vanish
		text, err := readText(path)
		return err != nil || piglit.HasHeader(text)
	}
	return false
}

func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	return string(textfile.Decode(data)), cmp.Or(err, textfile.CheckPresent(data))
}

// runFile runs one test in this process.
func runFile(ctx context.Context, r request, opts compute.Options) (Status, string) {
	session := &harness.Session{Dir: filepath.Dir(r.File), Root: r.Root, CompileOptions: r.CompileOptions, Producer: r.Producer, Options: opts}
	defer func() {
		readlog.Note(ctx, session.FilesRead...)
		session.Close()
	}()
	test, err := parse(r.File)
	if err == nil {
		err = test.Run(ctx, session)
	}
	if _, skipped := errors.AsType[harness.SkipError](err); skipped {
		return Skip, err.Error()
	}
	if err != nil {
		return Fail, err.Error()
	}
	return Pass, ""
}

func parse(path string) (harness.Test, error) {
	text, err := readText(path)
	switch {
	case err != nil:
		return nil, err
	case toolchain.IsOpenCL(path), strings.EqualFold(filepath.Ext(path), ".program_test"):
		return piglit.Parse(text, toolchain.IsOpenCL(path))
	}
	return amber.Parse(text)
}
