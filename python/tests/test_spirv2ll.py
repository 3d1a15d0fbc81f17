import gc
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import spirv2ll

SCALE = """#version 460
layout(local_size_x = 64) in;
layout(constant_id = 0) const float bias = 0;
layout(binding = 0) buffer Values { float values[]; };
layout(push_constant) uniform Push { float factor; };
void main() { values[gl_GlobalInvocationID.x] = values[gl_GlobalInvocationID.x] * factor + bias + EXTRA; }
"""

PARTICLES = """#version 460
struct Particle { vec3 position; uint id; vec2 velocity; };
layout(binding = 0) buffer Particles { Particle particles[]; };
layout(binding = 1) uniform Step { float dt; layout(row_major) mat3 turn; float weights[2]; } settings;
layout(binding = 2) buffer Tips { vec3 tips[]; };
void main() {
  uint i = gl_WorkGroupID.x;
  particles[i].position = tips[i] = settings.turn * particles[i].position * settings.dt;
  particles[i].velocity *= settings.weights[i];
  particles[i].id += 1;
}
"""
SETTINGS = {"dt": 2, "turn": [[0, 1, 0], [0, 0, 1], [1, 0, 0]], "weights": (1, 10)}


@pytest.fixture(scope="module")
def scale() -> spirv2ll.Module:
    return spirv2ll.from_source(SCALE, "scale.comp", defines={"EXTRA": 100}, debug=True)


@pytest.fixture(scope="module")
def particles() -> spirv2ll.Kernel:
    return spirv2ll.from_source(PARTICLES, "particles.comp").compile()


def test_translates_and_reflects(scale: spirv2ll.Module) -> None:
    assert "define " in scale.translate()
    assert ".target sm_90" in scale.translate("asm", target="nvptx", cpu="sm_90")
    assert scale.translate("obj", target="cpu").startswith(b"\x7fELF")
    assert scale.reflect()["entry_points"][0]["workgroup_size"] == [64, 1, 1]
    assert spirv2ll.link(scale).reflect() == scale.reflect()


def test_arrays_are_used_in_place_and_kept_alive(scale: spirv2ll.Module) -> None:
    values = np.arange(1 << 16, dtype=np.float32)
    call = scale.compile(spec={"bias": 0.5}).bind(values=values[:], factor=2)
    gc.collect()
    call.dispatch(len(values) // 64)
    np.testing.assert_array_equal(values, np.arange(1 << 16) * 2 + 100.5)


def test_loads_a_file_with_its_includes(tmp_path: Path) -> None:
    (tmp_path / "extra.h").write_text("#define EXTRA 7\n")
    (tmp_path / "k.comp").write_text(SCALE.replace("\n", '\n#include "extra.h"\n', 1))
    values = np.zeros(1, np.float32)
    spirv2ll.load(tmp_path / "k.comp").compile().dispatch(1, **{"0:0": values}, push={"factor": 1})
    assert values[0] == 7


def test_structs_go_by_name(particles: spirv2ll.Kernel) -> None:
    records, tips = particles.zeros("particles", 2), particles.zeros("tips", 2)
    records["position"], records["velocity"] = [[1, 2, 3], [4, 5, 6]], 1
    particles.dispatch(2, particles=records, settings=SETTINGS, tips=tips)
    assert records["position"].tolist() == tips[:, :3].tolist() == [[6, 2, 4], [12, 8, 10]]
    assert records["velocity"].tolist() == [[1, 1], [10, 10]]
    assert records["id"].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"tips": np.zeros(8)}, "tips: it takes float32, not float64"),
        ({"tips": np.zeros((2, 3), np.float32)}, "padded to 16 bytes"),
        ({"tips": np.zeros(16, np.float32)[::2]}, "contiguous"),
        ({"tips": np.zeros(8, ">f4")}, "it takes float32"),
        ({"tips": np.frombuffer(bytes(32), np.float32)}, "read-only"),
        ({"tips": [[1, 2, 3]]}, "it takes a NumPy array"),
        ({"tops": 1}, "tops: nothing of this name"),
        ({"particles": np.zeros(16, np.float32)}, "float32 and uint32"),
        ({"particles": np.zeros(2, [("position", "f4", 3), ("id", "u4"), ("velocity", "f4", 2)])}, "32 bytes, not 24"),
        ({"particles": np.zeros(2, [("id", "u4"), ("position", "f4", 3), ("velocity", "f4", 4)])}, "position at byte 0"),
        ({"settings": SETTINGS | {"weights": [1]}}, r"\$.weights: it takes 2 elements"),
        ({"settings": SETTINGS | {"dt": "x"}}, r"\$.dt: 'x' is no value"),
        ({"settings": {"dt": 1}}, r"\$.turn: it is missing"),
    ],
)
def test_what_would_be_misread_is_refused(particles: spirv2ll.Kernel, wrong: dict[str, Any], message: str) -> None:
    right = {"particles": particles.zeros("particles", 2), "settings": SETTINGS, "tips": particles.zeros("tips", 2)}
    with pytest.raises(spirv2ll.BindingError, match=message):
        particles.bind(**right | wrong)


def test_opencl_takes_arguments_in_order_and_prints(capsys: pytest.CaptureFixture[str]) -> None:
    source = """kernel void k(global int *p, local int *t, int2 n) {
      t[get_local_id(0)] = p[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      p[get_global_id(0)] = t[1 - get_local_id(0)] * n.x;
      if (get_global_id(0) == 1) printf("%d\\n", n.y);
    }"""
    values, kernel = np.arange(5, dtype=np.int32), spirv2ll.from_source(source, "k.cl").compile(local=2, global_offset=True)
    kernel.bind(values, spirv2ll.Local(8), n=(-1, 9)).dispatch(2, offset=1)
    assert values.tolist() == [0, -2, -1, -4, -3]
    assert capsys.readouterr().out == "9\n"
    with pytest.raises(spirv2ll.BindingError, match="is no value"):
        kernel.bind(values, spirv2ll.Local(8), (1.5, 0))


def test_images_and_samplers() -> None:
    source = """#version 460
    layout(binding = 0) uniform sampler2D photos[2];
    layout(binding = 1) writeonly uniform image2D result;
    void main() { imageStore(result, ivec2(0), textureLod(photos[1], vec2(0.5), 0)); }"""
    kernel, result = spirv2ll.from_source(source, "k.comp").compile(), np.zeros((1, 1), np.float32)
    photo = spirv2ll.Image(np.array([[0, 255], [255, 255]], np.uint8), sampler=spirv2ll.Sampler("linear"))
    kernel.dispatch(1, photos=[photo, photo], result=result)
    assert result[0, 0] == 0.75
    with pytest.raises(spirv2ll.BindingError, match="used as floats"):
        kernel.bind(photos=[photo, photo], result=np.zeros((1, 1), np.int32))


def test_errors_are_exceptions(scale: spirv2ll.Module) -> None:
    with pytest.raises(spirv2ll.MalformedError):
        spirv2ll.Module(scale.code[:-8]).translate()
    with pytest.raises(spirv2ll.UsageError, match="lanez"):
        scale.compile(lanez=4)
    with pytest.raises(spirv2ll.Error, match="EXTRA"):
        spirv2ll.from_source(SCALE, "scale.comp")
    with pytest.raises(spirv2ll.BindingError, match="nothing is bound"):
        scale.compile().bind(factor=1)
    call = scale.compile(check=True).bind(values=np.zeros(3, np.float32), factor=1)
    with pytest.raises(spirv2ll.LaunchError):
        call.dispatch(-1)
    with pytest.raises(spirv2ll.CheckError) as caught:
        call.dispatch(1)
    assert caught.value.line == 6


def test_renders_a_fragment_shader() -> None:
    source = """#version 460
    layout(push_constant) uniform Push { float blue; };
    layout(location = 0) out vec4 colour;
    void main() { colour = vec4(floor(gl_FragCoord.xy) / 255, blue, 1); }"""
    picture = spirv2ll.render(spirv2ll.from_source(source, "k.frag"), (3, 2), blue=0.2)
    assert picture.tolist() == [[[x, y, 51, 255] for x in range(3)] for y in range(2)]


def test_draws_indexed_triangles_with_depth() -> None:
    vertex = """#version 460
    layout(push_constant) uniform Push { float lift; };
    layout(location = 0) in vec3 point;
    void main() { gl_Position = vec4(point.xy, point.z + lift, 1); }"""
    fragment = """#version 460
    layout(push_constant) uniform Push { layout(offset = 16) float gain; };
    layout(location = 0) out float shade;
    void main() { shade = gl_FragCoord.z * gain; }"""
    pipeline = spirv2ll.Pipeline(spirv2ll.from_source(fragment, "k.frag"), spirv2ll.from_source(vertex, "k.vert"), depth="less")
    near, far = [[0, -9, 0], [0, 9, 0], [-9, 0, 0]], [[-1, -1, 0.5], [3, -1, 0.5], [-1, 3, 0.5]]
    points, shades, depths = np.array(near + far, np.float32), np.zeros((1, 3), np.float32), np.zeros((1, 3), np.float32)
    drawing, indices = pipeline.bind(lift=0.25, gain=4), np.arange(6, dtype=np.uint16)
    drawing.draw(shades, depth=depths, vertices=[points], indices=indices, clear=(7, 0, 0, 0), viewport=(0, 0, 2, 1))
    assert (shades.tolist(), depths.tolist()) == ([[1, 3, 7]], [[0.25, 0.75, 1]])
    with pytest.raises(spirv2ll.BindingError, match="location 0: it takes float32, not float64"):
        drawing.draw(shades, depth=depths, vertices=[points.astype(float)])
    with pytest.raises(spirv2ll.BindingError, match="rows of 3"):
        drawing.draw(shades, depth=depths, vertices=[points.reshape(-1, 2)])
