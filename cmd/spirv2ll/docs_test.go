package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	fencedBlock  = regexp.MustCompile("(?ms)^(?:<!-- file: (\\S+) -->\n)?```(\\w*)\n(.*?)^```$")
	relativeLink = regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`)
)

// TestManual runs each page's sh blocks in order, beside a copy of examples and
// with $clone set. An output block is what the one before it must print, and a
// block after <!-- file: NAME --> is saved. Blocks marked shell are only shown.
func TestManual(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	readme, _ := filepath.Glob(filepath.Join(root, "README.md"))
	for _, page := range append(pages, readme...) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			for _, link := range relativeLink.FindAllSubmatch(fencedBlock.ReplaceAll(text, nil), -1) {
				if _, err := os.Stat(filepath.Join(filepath.Dir(page), string(link[1]))); err != nil {
					t.Errorf("a link leads nowhere: %v", err)
				}
			}
			s := newSandbox(t)
			s.dir, s.env = t.TempDir(), append(s.env, "clone="+root)
			s.follow(string(text))
		})
	}
}

func (s *sandbox) follow(page string) {
	const separator = "\x1e"
	var script strings.Builder
	var commands []string
	wanted := map[int]string{}
	for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
		switch file, language, body := block[1], block[2], block[3]; {
		case file != "":
			fmt.Fprintf(&script, "cat > %s <<'END OF FILE'\n%sEND OF FILE\n", file, body)
		case language == "sh":
			fmt.Fprintf(&script, "%sprintf %s\n", body, separator)
			commands = append(commands, body)
		case language == "output":
			wanted[len(commands)-1] = body
		}
	}
	printed := strings.Split(s.shell(script.String()), separator)
	for i, want := range wanted {
		if diff := cmp.Diff(want, printed[i]); diff != "" {
			s.Errorf("%s(-page +printed):\n%s", commands[i], diff)
		}
	}
}
