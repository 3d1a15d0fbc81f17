#define KEYS 64
