#version 460
layout(points) in;
layout(line_strip, max_vertices = 2) out;
layout(location = 0, xfb_buffer = 1) out Feedback { float skipped; layout(xfb_offset = 8) float kept; } feedback;

void main() {
  feedback.kept = 1;
  EmitVertex();
  EndPrimitive();
}
