#version 460
#extension GL_EXT_scalar_block_layout : require

struct Item { vec3 at; float weight; bool on; };
layout(binding = 0, std140) uniform In {
  float spaced[2];                   // words 0 and 4
  layout(row_major) mat2x3 rows;     // three rows from word 8
  mat2x3 columns;                    // two columns from word 20
  layout(offset = 128) Item item;    // from word 32
} u;
layout(binding = 1, scalar) buffer Out {
  vec3 tight[4];
  Item item;
  layout(row_major) mat2x3 rows;
  float last;
} o;

void main() {
  int one = int(u.spaced[0]) + 1;
  o.tight[0] = vec3(u.spaced[one], u.rows[one][2], u.columns[one][2]);
  o.tight[one] = u.rows[one];
  o.tight[2] = u.rows * vec2(1, 100);
  o.tight[3].xy = vec3(1, 0, 100) * u.columns;
  o.item = u.item;
  o.rows = u.columns;
}
