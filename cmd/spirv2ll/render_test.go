package main

import (
	"bytes"
	"testing"
)

func (s *sandbox) writeShader(name, text string) {
	s.Helper()
	s.write(name, []byte("#version 450\n"+text))
}

func TestRenderFramesAndExpectations(t *testing.T) {
	s := newSandbox(t)
	s.writeShader("clock.frag", `layout(push_constant) uniform P { float time, width; }; layout(location = 0) out vec4 colour;
		void main() { colour = vec4(time, gl_FragCoord.x - 0.5, width, 255) / 255; }`)
	const draw = "render clock.frag --size 2x1 --time 10 --fps 0.5 --push f32:{time},{width} "
	s.expect(draw+"--frames 1..2 -o f{frame}.raw", 0, "")
	if got := append(s.read("f0001.raw"), s.read("f0002.raw")...); !bytes.Equal(got, []byte{12, 0, 2, 255, 12, 1, 2, 255, 14, 0, 2, 255, 14, 1, 2, 255}) {
		t.Errorf("got %v", got)
	}
	s.expect(draw+"-o first.png", 0, "")
	s.expect(draw+"--expect first.png --frames 1..1 --tolerance 0.01", 0, "")
	s.expect(draw+"--expect first.png --frames 2..2 --tolerance 0.01 --diff diff.png", statusFailed, "2 of 2 pixels")
	if !bytes.HasPrefix(s.read("diff.png"), []byte("\x89PNG")) {
		t.Error("the difference is no picture")
	}
	s.expect(draw+"--frames 1..2 -o f.png", statusUsage, "needs {frame}")
	s.expect("run clock.frag --groups 1", statusFailed, "render")
}

func TestRenderVertices(t *testing.T) {
	s := newSandbox(t)
	s.writeShader("plain.vert", `layout(location = 0) in vec2 corner; layout(location = 0) out float shade;
		void main() { gl_Position = vec4(corner, 0.5, 1); shade = 0.8; }`)
	s.writeShader("grey.frag", `layout(location = 0) in float shade; layout(location = 0) out vec4 colour; void main() { colour = vec4(shade); }`)
	s.writeShader("table.frag", `layout(location = 0) flat in int n; layout(location = 0) out vec4 colour; void main() { colour = vec4(n); }`)
	s.writeShader("far.frag", `layout(binding = 0) buffer B { vec4 table[]; }; layout(location = 0) out vec4 colour;
		void main() { colour = table[int(gl_FragCoord.x)]; }`)
	const geometry = " --size 3x1 --vertices corner=f32:-1,-1,0,-1,-1,1,0,1 --indices u32:0,1,2,3 --topology triangle-strip"
	s.expect("render plain.vert grey.frag --format r8 --samples 4 --depth less -o grey.raw"+geometry, 0, "")
	if got := s.read("grey.raw"); !bytes.Equal(got, []byte{204, 102, 0}) {
		t.Errorf("got %v", got)
	}
	s.expect("render plain.vert table.frag -o x.png"+geometry, statusFailed, "location 0")
	s.expect("render plain.vert grey.frag --size 3x1 -o x.png", statusFailed, "--vertices 0=SOURCE")
	s.expect("render far.frag --size 2x1 --bind 0:0=f32:1,2,3,4 --check", statusFailed, "pixel 1,0")
}

func TestStagesFromC(t *testing.T) {
	s := newSandbox(t)
	s.writeShader("tile.frag", `layout(push_constant) uniform P { float scale; };
		layout(location = 0) in vec2 uv; layout(location = 2) flat in int n; layout(location = 1) out vec4 colour;
		void main() {
			float slope = dFdy(uv.y);
			if (gl_FragCoord.x == 104.5) discard;
			colour = vec4(uv.x * scale, slope, gl_FragCoord.y, n);
		}`)
	s.writeShader("move.vert", `layout(location = 3) in vec2 corner; layout(location = 1) out ivec2 indices;
		void main() { gl_Position = vec4(corner.yx, 0, 1); indices = ivec2(gl_VertexIndex, gl_InstanceIndex); }`)
	s.write("main.c", []byte(`#include "move.h"
		#include "tile.h"
		static float pixels[8][16][4], corners[100][2], positions[100][4];
		static int32_t indices[100][2];
		int main(void) {
			tile_frag_main_args args = {{2}, {{1, 0}, {0.5f, 0}, {0.25f, 3}}, {-7}, pixels[1][1]};
			spirv2ll_tile tile = {101, 7, 11, 5, 16, 0, NULL};
			assert(tile_frag_main_shade(&args, &tile) == SPIRV2LL_OK);
			for (int i = 0; i < 8 * 16; i++) {
				const int x = 100 + i % 16, y = 6 + i / 16, is_drawn = x >= 101 && x < 112 && x != 104 && y >= 7 && y < 12;
				const float want[4] = {2 + (x + 0.5f) + (y + 0.5f) / 2, 3, y + 0.5f, -7}, nothing[4] = {0};
				assert(memcmp(pixels[i / 16][i % 16], is_drawn ? want : nothing, sizeof want) == 0);
			}
			tile.x = 16380;
			assert(tile_frag_main_shade(&args, &tile) == SPIRV2LL_BAD_LAUNCH);

			const move_vert_main_args move = {corners[0], positions[0], indices[0]};
			const spirv2ll_vertices vertices = {3, 90, 5, NULL};
			for (int i = 0; i < 100; i++) corners[i][0] = (float)i;
			assert(move_vert_main_shade(&move, &vertices) == SPIRV2LL_OK);
			for (int i = 0; i < 100; i++) {
				const int is_shaded = i >= 3 && i < 93;
				assert(positions[i][1] == is_shaded * i && indices[i][0] == is_shaded * i && indices[i][1] == is_shaded * 5);
			}
		}`))
	s.shell(`for shader in tile.frag move.vert; do spirv2ll $shader -o ${shader%.*}.h; spirv2ll $shader --target cpu -o ${shader%.*}.o; done
		gcc -std=c11 ` + strict + ` main.c tile.o move.o -lm; ./a.out
		g++ -std=c++11 -xc++ -fsyntax-only ` + strict + ` main.c
		spirv2ll tile.frag move.vert --target cpu --triple aarch64-linux-gnu --emit obj -o .
		` + crossCC + ` ` + crossFlags + ` main.c tile.frag.o move.vert.o -lm; qemu-aarch64 a.out`)
}
