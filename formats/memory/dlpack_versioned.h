// DLPack's header, with what version 1.0 added. Debian 12 has version 0.6.

#ifndef WEFT_FORMATS_MEMORY_DLPACK_VERSIONED_H_
#define WEFT_FORMATS_MEMORY_DLPACK_VERSIONED_H_

#include <dlpack/dlpack.h>

#include <cstdint>

#ifndef DLPACK_MAJOR_VERSION
#define DLPACK_FLAG_BITMASK_READ_ONLY 1UL

struct DLPackVersion {
  uint32_t major;
  uint32_t minor;
};

struct DLManagedTensorVersioned {
  DLPackVersion version;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned* self);
  uint64_t flags;
  DLTensor dl_tensor;
};
#endif

#endif  // WEFT_FORMATS_MEMORY_DLPACK_VERSIONED_H_
