// The kernels of the backend's contract tests.

// The wait is long enough for the host to look before the store.
extern "C" __global__ void store_after(volatile unsigned* to, unsigned value, long long cycles) {
  long long start = clock64();
  while (clock64() - start < cycles) {}
  *to = value;
}

extern "C" __global__ void store_through(unsigned** table, unsigned value) {
  *table[0] = value;
}
