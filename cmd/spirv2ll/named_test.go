package main

import (
	"strings"
	"testing"
)

const (
	worldBefore = `{"count": 2, "particles": [
  {"id": 7, "position": [1, 2, 3], "velocity": [0.5, 1], "charge": 0},
  {"position": [4, 5, 6], "id": 4294967295, "velocity": [0, "inf"], "charge": 1e1}]}`
	worldAfter = `{
  "count": 2,
  "particles": [
    {"position": [6, 2, 4], "id": 7, "velocity": [1.5, 3], "charge": -3},
    {"position": [12, 8, 10], "id": 4294967295, "velocity": [10, "inf"], "charge": 7}
  ]
}
`
	stepParticles = `run particles.comp --groups 1 --bind settings=step.json --push {"add":3,"wind":[1,2]} `
)

func newWorld(t *testing.T) *sandbox {
	s := newSandbox(t)
	s.writeAll(map[string]string{
		"before.json": worldBefore, "after.json": worldAfter,
		"step.json": `{"dt": 2, "turn": [[0, 1, 0], [0, 0, 1], [1, 0, 0]], "weights": [1, 10], "flips": true}`,
	})
	return s
}

func TestJSONFillsAndSavesByName(t *testing.T) {
	s := newWorld(t)
	s.expect(stepParticles+"--bind world=before.json --save world=out.json --save settings=settings.json --expect world=after.json", 0, "")
	if got := string(s.read("out.json")); got != worldAfter {
		t.Errorf("saved %s", got)
	}
	if got := string(s.read("settings.json")); !strings.Contains(got, `"turn": [0, 1, 0, 0, 0, 1, 1, 0, 0]`) {
		t.Errorf("saved %s", got)
	}
	s.expect(strings.Replace(stepParticles, "step.json", "settings.json", 1)+"--bind world=before.json --expect world=after.json", 0, "")
	s.prints(stepParticles+"--bind world=elements:2 --print world=i32", "0 0 0 0 0 0 0 0 1065353216 1073741824 -3 0 0 0 0 0 1092616192 1101004800 -3 0\n")
}

func TestAFaultyFieldIsNamedWithItsPath(t *testing.T) {
	s := newWorld(t)
	for _, c := range [][3]string{
		{`"id": 7, `, "", "$.particles[0].id: it is missing"},
		{`"velocity": [0, `, `"velocty": [0, `, `$.particles[1].velocty: there is no such field`},
		{`"id": 7`, `"id": 7.5`, `$.particles[0].id: "7.5" is not a value of type u32`},
		{`"id": 7`, `"id": -1`, `$.particles[0].id`},
		{`[4, 5, 6]`, `[4, 5]`, `$.particles[1].position: it takes 3 elements, not 2`},
		{`[4, 5, 6]`, `[4, "x", 6]`, `$.particles[1].position[1]: it takes a number, of type f32`},
		{`"count": 2`, `"count": 2, "count": 2`, `$.count: it is given twice`},
		{`"count": 2`, `"count" 2`, `line 1, column 10`},
	} {
		s.write("bad.json", []byte(strings.Replace(worldBefore, c[0], c[1], 1)))
		s.expect(stepParticles+"--bind world=bad.json", statusFailed, c[2])
	}
}

func TestNumPyRecordsGoByName(t *testing.T) {
	s := newWorld(t)
	got := s.shell(`/usr/bin/python3 -c "
import numpy as np
particle = np.dtype([('charge', 'i1'), ('velocity', '>f8', 2), ('id', 'u8'), ('position', 'f4', 3)], align=True)
world = np.zeros((), [('particles', particle, 2), ('count', 'i8')])
world['count'], world['particles'] = 2, [(0, (0.5, 1), 7, (1, 2, 3)), (10, (0, np.inf), 2**32 - 1, (4, 5, 6))]
np.save('before.npy', world)
np.save('wrong.npy', world[['particles']])"
run() { spirv2ll run particles.comp --groups 1 --bind settings=step.json --push '{"add": 3, "wind": [1, 2]}' "$@"; }
run --bind world=before.npy --expect world=after.json --save world=after.npy
run --bind world=before.json --expect world=after.npy
run --bind world=wrong.npy 2>&1 | grep -c 'count: it is missing'
/usr/bin/python3 -c "
import numpy as np
particles = np.load('after.npy')['particles']
print(particles['position'].tolist(), particles['charge'].tolist(), particles.dtype['id'])"`)
	if want := "1\n[[6.0, 2.0, 4.0], [12.0, 8.0, 10.0]] [-3, 7] uint32\n"; got != want {
		t.Errorf("printed %q", got)
	}
}

func TestExpectHoldsEachFieldToItsTolerance(t *testing.T) {
	s := newWorld(t)
	for _, c := range []struct{ old, changed, tolerance, message string }{
		{"1.5", "1.5000002", "", "world.particles[0].velocity[0]: expected 1.5000002, got 1.5"},
		{"1.5", "1.5000002", "1ulp", "1 of 15 values are wrong"},
		{"1.5", "1.5000002", "2ulp", ""},
		{"1.5", "1.51", "0.001,0.5%", "expected 1.51"},
		{"1.5", "1.51", "0.001,1e-2rel", ""},
		{"1.5", "1.51", "0.02", ""},
		{"1.5", `"nan"`, "1e30", "expected NaN"},
		{`"id": 7`, `"id": 8`, "5,50%,9ulp", "world.particles[0].id: expected 8, got 7"},
	} {
		s.write("want.json", []byte(strings.Replace(worldAfter, c.old, c.changed, 1)))
		line := stepParticles + "--bind world=before.json --expect world=want.json"
		if c.tolerance != "" {
			line += " --tolerance " + c.tolerance
		}
		s.expect(line, min(len(c.message), statusFailed), c.message)
	}
	s.expect(stepParticles+"--bind world=before.json --expect world=elements:1", statusFailed, "expected 8 values")
	s.expect(stepParticles+"--bind world=before.json --tolerance 1", statusUsage, "need --expect")
	s.expect(stepParticles+"--bind world=before.json --expect world=after.json --save world=after.json", statusUsage, "would replace")
}

func TestExpectComparesPictures(t *testing.T) {
	s := newSandbox(t)
	s.write("paint.comp", []byte(`#version 460
layout(binding = 0) writeonly uniform image2D canvas;
layout(push_constant) uniform P { float red; };
void main() { imageStore(canvas, ivec2(gl_WorkGroupID), vec4(gl_WorkGroupID.x == 1 ? red : 0.3, 0.25, 0, 1)); }`))
	const paint = "run paint.comp --groups 2,2 --bind canvas=image:"
	s.expect(paint+"rgba8,2x2 --push f32:0.4 --save canvas=want.png", 0, "")
	s.expect(paint+"rgba32f,2x2 --push f32:0.4 --expect canvas=want.png --tolerance 1/255", 0, "")
	const brighter = paint + "rgba8,2x2 --push f32:0.408 --expect canvas=want.png "
	s.expect(brighter+"--tolerance 1/255,1px --diff diff.png", statusFailed, "2 of 4 pixels differ")
	s.expect(brighter+"--tolerance 2/255", 0, "")
	s.expect(brighter+"--tolerance 2px", 0, "")
	s.expect(brighter+"--tolerance 2", statusUsage, "2/255")
	s.expect(paint+"rg32f,2x1 --push f32:0.4 --expect canvas=f32:0.3,0.25,0.5,0.25", statusFailed, "canvas[0][1][0]: expected 0.5, got 0.4")
	if len(s.read("diff.png")) == 0 {
		t.Error("there is no picture of the difference")
	}
}
