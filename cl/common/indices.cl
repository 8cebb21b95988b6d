// Shares the indices from 0 to `count` among the work-items. On a CPU each takes one stretch of them, and on
// a GPU neighbouring work-items take neighbouring indices.
#if STRETCHES
long sweep_begin(long count) {
  return (count + get_global_size(0) - 1) / get_global_size(0) * get_global_id(0);
}
long sweep_end(long count) {
  return min(count, sweep_begin(count) + (long)((count + get_global_size(0) - 1) / get_global_size(0)));
}
long sweep_step(void) { return 1; }
#else
long sweep_begin(long count) { return get_global_id(0); }
long sweep_end(long count) { return count; }
long sweep_step(void) { return get_global_size(0); }
#endif
