#version 450
// Enlarges a picture with a cubic B-spline, in four filtered taps.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba8) writeonly uniform image2D result;

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(result);
  if (any(greaterThanEqual(at, size))) return;
  vec2 texels = vec2(textureSize(source, 0)), point = (vec2(at) + 0.5) / vec2(size) * texels - 0.5;
  vec2 whole = floor(point), t = point - whole, s = 1 - t;
  vec2 w0 = s * s * s / 6, w1 = 2.0 / 3 - t * t * (1 - t / 2), w3 = t * t * t / 6;
  vec2 near = w0 + w1, far = 1 - near;
  vec2 low = (whole - 0.5 + w1 / near) / texels, high = (whole + 1.5 + w3 / far) / texels;
  vec4 top = near.x * textureLod(source, low, 0) + far.x * textureLod(source, vec2(high.x, low.y), 0);
  vec4 bottom = near.x * textureLod(source, vec2(low.x, high.y), 0) + far.x * textureLod(source, high, 0);
  imageStore(result, at, near.y * top + far.y * bottom);
}
