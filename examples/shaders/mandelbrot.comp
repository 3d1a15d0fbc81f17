#version 450
// Draws the Mandelbrot set. Neighbouring pixels leave the loop at different times.
layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const int STEPS = 200;
layout(binding = 0, rgba8) writeonly uniform image2D picture;

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  vec2 size = imageSize(picture);
  vec2 c = (pixel - size / 2) / size.y * 2.4 - vec2(0.6, 0), z = c;
  int n = 0;
  for (; n < STEPS && dot(z, z) < 256; n++)
    z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;

  vec3 colour = vec3(0);
  if (n < STEPS) {
    float smoothed = n + 4 - log2(log2(dot(z, z)));
    colour = 0.5 + 0.5 * cos(3 + 0.15 * smoothed + vec3(0, 0.6, 1));
  }
  imageStore(picture, pixel, vec4(colour, 1));
}
