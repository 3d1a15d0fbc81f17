// Package observe is what exec's flags do to a driver's kernels: checking, profiling, dumping and holding them to a processor.
//
// The command starts a log with its flags, and names that in the environment. Each process appends what it sees as it
// goes, so nothing is lost if it crashes, and the command reads the log when the program has ended.
package observe

import (
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"time"
)

// EnvLog is the variable that holds the log's absolute path.
const EnvLog = "SPIRV2LL_EXEC"

// Settings are the flags of exec, and the log's first line: a variable has no room for many suppressions. Dump is absolute.
type Settings struct {
	Check, Profile bool
	Suppressions   []Suppression
	Dump, CPU      string
}

// Record is a later line of the log. Its Start is in nanoseconds since 1970.
type Record struct {
	Kind    RecordKind
	Kernel  string
	Process int
	Start   int64         `json:",omitempty"`
	Took    time.Duration `json:",omitempty"`
	Text    string        `json:",omitempty"`
}

// RecordKind says what happened.
type RecordKind string

// The kinds.
const (
	Dispatched RecordKind = "dispatch"
	Compiled   RecordKind = "compile"
	Remarked   RecordKind = "remark"
	Found      RecordKind = "finding"
	Failed     RecordKind = "failure" // of the observing itself
)

type observer struct {
	Settings
	log *os.File
	// told has the findings and remarks so far, without their details.
	told sync.Map
}

// theObserver is nil unless exec has asked for something.
var theObserver = sync.OnceValue(func() *observer {
	path := os.Getenv(EnvLog)
	if path == "" {
		return nil
	}
	log, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	o := &observer{log: log}
	if err == nil {
		err = json.NewDecoder(log).Decode(&o.Settings)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "spirv2ll: kernels are not observed:", err)
		return nil
	}
	return o
})

// WantsLines reports whether a driver should keep the lines of a source that it compiles.
func WantsLines() bool {
	o := theObserver()
	return o != nil && (o.Check || o.Profile || o.Dump != "")
}

// IsDumping reports whether a driver should keep to launches that run can repeat.
func IsDumping() bool { return theObserver() != nil && theObserver().Dump != "" }

func (o *observer) write(r Record) {
	r.Process = os.Getpid()
	if err := json.NewEncoder(o.log).Encode(r); err != nil { // in one write, which appending keeps whole
		fmt.Fprintln(os.Stderr, "spirv2ll:", err)
	}
}

func (o *observer) isNew(key ...any) bool {
	_, isOld := o.told.LoadOrStore(fmt.Sprint(key...), true)
	return !isOld
}
