package main

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// registry is the parts of vk.xml that the driver needs.
type registry struct {
	Types      []vkType    `xml:"types>type"`
	Enums      []vkEnums   `xml:"enums"`
	Commands   []vkCommand `xml:"commands>command"`
	Features   []vkFeature `xml:"feature"`
	Extensions []vkFeature `xml:"extensions>extension"`

	types    map[string]*vkType
	commands map[string]*vkCommand
	values   map[string]string // of constants, in Go
}

// named is a definition, or another name for one. It may be only for another API than Vulkan.
type named struct {
	Name  string `xml:"name,attr"`
	Alias string `xml:"alias,attr"`
	API   string `xml:"api,attr"`
}

func (n named) isOurs() bool {
	return n.API == "" || slices.Contains(strings.Split(n.API, ","), "vulkan")
}

type vkType struct {
	named
	Inner    string          `xml:"name"`
	Base     string          `xml:"type"`
	Category string          `xml:"category,attr"`
	Extends  string          `xml:"structextends,attr"`
	Members  []vkDeclaration `xml:"member"`
}

type vkDeclaration struct {
	named
	Inner  string `xml:"name"`
	Type   string `xml:"type"`
	Values string `xml:"values,attr"`
	Text   string `xml:",innerxml"`
}

type vkEnums struct {
	named
	Enums []vkEnum `xml:"enum"`
}

type vkEnum struct {
	named
	Value     string `xml:"value,attr"`
	Bit       string `xml:"bitpos,attr"`
	Offset    *int   `xml:"offset,attr"`
	Extension int    `xml:"extnumber,attr"`
	Sign      string `xml:"dir,attr"`
}

type vkCommand struct {
	named
	Proto  vkDeclaration   `xml:"proto"`
	Params []vkDeclaration `xml:"param"`
}

// vkFeature is a version or an extension.
type vkFeature struct {
	named
	Number   string   `xml:"number,attr"`
	Kind     string   `xml:"type,attr"`
	Enums    []vkEnum `xml:"require>enum"`
	Types    []named  `xml:"require>type"`
	Commands []named  `xml:"require>command"`
}

func readRegistry(path string) (*registry, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w (tools/setup installs it)", err)
	}
	r := &registry{types: map[string]*vkType{}, commands: map[string]*vkCommand{}, values: map[string]string{}}
	if err := xml.Unmarshal(data, r); err != nil {
		return nil, err
	}
	isForeign := func(d vkDeclaration) bool { return !d.isOurs() }
	for _, t := range r.Types {
		t.Members = slices.DeleteFunc(t.Members, isForeign)
		if t.isOurs() {
			r.types[cmp.Or(t.Name, t.Inner)] = &t
		}
	}
	for _, c := range r.Commands {
		c.Params = slices.DeleteFunc(c.Params, isForeign)
		if c.isOurs() {
			r.commands[cmp.Or(c.Name, c.Proto.Inner)] = &c
		}
	}
	for _, group := range r.Enums {
		r.addValues(group.Enums, 0)
	}
	for _, f := range slices.Concat(r.Features, r.Extensions) {
		number, _ := strconv.Atoi(f.Number) // a version's constants name their own extensions
		r.addValues(f.Enums, number)
	}
	return r, nil
}

func (r *registry) addValues(enums []vkEnum, extension int) {
	allOnes := strings.NewReplacer("(~0U)", "1<<32 - 1", "(~0ULL)", "1<<64 - 1")
	for _, e := range enums {
		switch {
		case e.Offset != nil:
			r.values[e.Name] = fmt.Sprint(e.Sign, 1_000_000_000+1000*(cmp.Or(e.Extension, extension)-1)+*e.Offset)
		case e.Bit != "":
			r.values[e.Name] = "1 << " + e.Bit
		case e.Value != "":
			r.values[e.Name] = allOnes.Replace(e.Value)
		}
	}
}

// canonical follows a type's aliases.
func (r *registry) canonical(name string) string {
	if t := r.types[name]; t != nil && t.Alias != "" {
		return r.canonical(t.Alias)
	}
	return name
}

var (
	markup      = regexp.MustCompile(`<comment>.*?</comment>|<[^>]*>`)
	arrayLength = regexp.MustCompile(`\[(\w+)\]`)
	plainTypes  = map[string]string{
		"char": "byte", "void": "byte", "uint8_t": "byte", "uint16_t": "uint16", "uint32_t": "uint32", "int32_t": "int32", "uint64_t": "uint64",
		"int64_t": "int64", "size_t": "uint64", "float": "float32",
	}
)

// goType returns a member's type in Go. It calls use for each struct in that.
func (r *registry) goType(d vkDeclaration, use func(name string)) string {
	text, name := markup.ReplaceAllString(d.Text, ""), r.canonical(d.Type)
	for t := r.types[name]; t != nil && (t.Category == "bitmask" || t.Category == "basetype"); t = r.types[name] {
		name = t.Base
	}
	goName := plainTypes[name]
	switch t := r.types[name]; {
	case goName != "":
	case t.Category == "handle":
		goName = "Handle"
	case t.Category == "enum":
		goName = "uint32"
	default:
		goName = strings.TrimPrefix(name, "Vk")
		use(name)
	}
	for range strings.Count(text, "*") {
		goName = "Pointer[" + goName + "]"
	}
	for _, length := range slices.Backward(arrayLength.FindAllStringSubmatch(text, -1)) {
		goName = "[" + cmp.Or(r.values[length[1]], length[1]) + "]" + goName
	}
	return goName
}
