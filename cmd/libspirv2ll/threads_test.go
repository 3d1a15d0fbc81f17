//go:build linux

package main

import "fmt"

const buildThreads = compileC + `testdata/threads.c -lOpenCL -o "$scratch/threads"
	export OCL_ICD_VENDORS=$prefix/share/spirv2ll/opencl
	unset GOMAXPROCS
`

// pretend defines a function that runs a command as if under a mask of processors and a cgroup's cpu.max, whatever
// the machine has. The cgroup is a plain folder, which only the command's own mount namespace shows as one.
const pretend = `pretend() {
	echo "$2 100000" >"$scratch/cpu.max"
	echo 0::/ >"$scratch/cgroup"
	echo "1 1 0:1 / $scratch rw - cgroup2 cgroup2 rw" >"$scratch/mountinfo"
	unshare --map-root-user --mount bash -ec '
		for file in cgroup mountinfo; do mount --bind "$scratch/$file" /proc/$$/$file; done
		exec "$@"' - strace -D -f -o /dev/null -e trace=sched_getaffinity -e "inject=sched_getaffinity:poke_exit=@arg3=$1" "${@:3}"
}
`

func followsItsProcessors(i installation) {
	const many, few = "ffffffffffffffff", "1500000000000000"
	script, want := buildThreads+pretend, ""
	for _, limit := range []struct {
		launcher string
		threads  int
	}{
		{`taskset -c "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)"`, 1},
		{"pretend " + many + " max", 64},
		{"pretend " + many + " 450000", 5},
		{"pretend " + few + " 450000", 3},
	} {
		script += fmt.Sprintf("%s spirv2ll doctor | grep -o '[0-9]* threads'\n%[1]s \"$scratch/threads\"\n", limit.launcher)
		want += fmt.Sprintf("%d threads\n%[1]d threads\n", limit.threads)
	}
	i.expect(script, want)
}

func restsWhenIdle(i installation) {
	i.expect(buildThreads+`GOMAXPROCS=4 "$scratch/threads" idle`, "4 threads\nrest\n")
}
