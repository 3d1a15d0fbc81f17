float power(float x, int exponent) {
  float product = 1;
  for (int i = 0; i < exponent; i++) product *= x;
  return product;
}
