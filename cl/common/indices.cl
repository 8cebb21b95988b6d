// Shares the indices from 0 to `count` among the work-items. On a CPU each takes one stretch of them, and on
// a GPU neighbouring work-items take neighbouring indices.
#if STRETCHES
long first_index(long count) {
  return (count + get_global_size(0) - 1) / get_global_size(0) * get_global_id(0);
}
long end_index(long count) {
  return min(count, first_index(count) + (long)((count + get_global_size(0) - 1) / get_global_size(0)));
}
long index_step(void) { return 1; }
#else
long first_index(long count) { return get_global_id(0); }
long end_index(long count) { return count; }
long index_step(void) { return get_global_size(0); }
#endif
