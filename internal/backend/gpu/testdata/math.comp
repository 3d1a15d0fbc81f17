#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Values { float v[]; };

void main() {
  v[0] = exp(v[0]), v[1] = exp2(v[1]), v[2] = log(v[2]), v[3] = log2(v[3]), v[4] = sin(v[4]), v[5] = cos(v[5]);
  v[6] = inversesqrt(v[6]), v[7] = atan(v[7]), v[8] = roundEven(v[8]);
}
