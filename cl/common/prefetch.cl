// OpenCL's own prefetch does nothing on PoCL. These fill the first and the second cache, and never fault.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define fetch_soon(address) __builtin_prefetch((const void*)(size_t)(address), 0, 3)
#define fetch_early(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
#else
#define fetch_soon(address)
#define fetch_early(address)
#endif
