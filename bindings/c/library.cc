// Calls that concern the whole process.

#include "weft/bindings/c/boundary.h"
#include "weft/framework/plugin.h"
#include "weft/framework/version.h"

const char* weft_version() { return WEFT_VERSION; }

weft_status* weft_load_plugin(const char* path) {
  return weft::internal::Guard([&]() -> absl::Status {
    WEFT_REQUIRE(path);
    return weft::LoadPlugin(path);
  });
}
