// For the kernels whose work-groups wait for each other, on NVIDIA's compute capability 8.0 and later.
#include "factor/strips.cl"

// Call it for each poll that fails. If a group never comes, the launch then fails after some tens of seconds.
INLINED void count_poll(uint* polls) {
  if (++*polls == 1u << 27) asm volatile("trap;");
}
