// The tensor copy engine of compute capability 9.0, for wgmma.cl.

#define MAP_BYTES 128

#define SET_FIELD(field, map, operands, number)                                \
  asm volatile(SM_90A "tensormap.replace.tile." field " [%0], " operands ";\n" \
               :                                                               \
               : "r"(map), number                                              \
               : "memory")
#define SET_AXIS(map, axis, extent, box)                                         \
  SET_FIELD("global_dim.shared::cta.b1024.b32", map, #axis ", %1", "r"(extent)); \
  SET_FIELD("box_dim.shared::cta.b1024.b32", map, #axis ", %1", "r"(box));       \
  SET_FIELD("element_stride.shared::cta.b1024.b32", map, #axis ", %1", "r"(1))

// OpenCL has no call that makes the copy engine's description of a tensor, so a warp drafts it in local
// memory. The engine reads nothing outside the extents, and fills the rest of a box with zeros.
INLINE void describe(global uchar* map, local uint* draft, const global input* matrix, long leading,
                     long batch_stride, int width, int k, int batch, bool along_k) {
  const uint lane = get_local_id(0) % 32, address = shared_address(draft);
  draft[lane] = 0;
  asm volatile("bar.warp.sync -1;" ::: "memory");
  if (lane == 0) {
    SET_FIELD("global_address.shared::cta.b1024.b64", address, "%1", "l"(matrix));
    SET_FIELD("rank.shared::cta.b1024.b32", address, "%1", "n"(3 - 1));
    SET_AXIS(address, 0, along_k ? k : width, TILE_K);
    SET_AXIS(address, 1, along_k ? width : k, along_k ? BOX_LINES : TILE_K);
    SET_AXIS(address, 2, batch, 1);
    SET_FIELD("global_stride.shared::cta.b1024.b64", address, "0, %1", "l"(leading * sizeof(input)));
    SET_FIELD("global_stride.shared::cta.b1024.b64", address, "1, %1", "l"(batch_stride * sizeof(input)));
    // Type 11 is TF32, which the copy rounds to nearest. Type 1 is any 16 bits. Mode 3 swizzles 128 bytes.
    SET_FIELD("elemtype.shared::cta.b1024.b32", address, "%1", "n"(INPUT == FLOAT32 ? 11 : 1));
    SET_FIELD("swizzle_mode.shared::cta.b1024.b32", address, "%1", "n"(3));
  }
  // The empty bulk group makes the acquiring fence complete before the first copy starts.
  asm volatile(
      "bar.warp.sync -1;"
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned"
      " [%0], [%1], 128;"
      "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;"
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;"
      :
      : "l"(map), "r"(address)
      : "memory");
}

// A line across k holds only 32 elements of TF32, so such a box comes in two halves.
INLINE void copy_box(uint to, const global uchar* map, int start, int depth, uint batch, bool along_k,
                     uint full) {
  for (int i = 0; i < (along_k ? 1 : BOX_LINES / TILE_K); ++i) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3, %4}], [%5];"
        :
        : "r"(to + i * BOX_BYTES / 2), "l"(map), "r"(along_k ? depth : start + i * TILE_K),
          "r"(along_k ? start : depth), "r"(batch), "r"(full)
        : "memory");
  }
}
