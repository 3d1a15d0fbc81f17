#version 450
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) buffer Out { vec4 colour; };
void main() { colour = texelFetch(picture, ivec2(0), 0); }
