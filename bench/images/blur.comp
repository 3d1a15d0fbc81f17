#version 450
// One direction of a Gaussian blur of 17 texels, in nine filtered taps.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba8) writeonly uniform image2D result;

const float distances[4] = float[](1.458, 3.404, 5.352, 7.303);
const float weights[4] = float[](0.2396, 0.1261, 0.0439, 0.0101);

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(result);
  if (any(greaterThanEqual(at, size))) return;
  vec2 uv = (vec2(at) + 0.5) / vec2(size), across = vec2(1.0 / size.x, 0);
  vec4 sum = 0.1606 * textureLod(source, uv, 0);
  for (int i = 0; i < 4; i++) {
    sum += weights[i] * (textureLod(source, uv + distances[i] * across, 0) + textureLod(source, uv - distances[i] * across, 0));
  }
  imageStore(result, at, sum);
}
