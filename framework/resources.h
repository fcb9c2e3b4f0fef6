// Where calculators get models, labels and other files from.

#ifndef WEFT_FRAMEWORK_RESOURCES_H_
#define WEFT_FRAMEWORK_RESOURCES_H_

#include <memory>
#include <string>
#include <string_view>

#include "weft/framework/graph_service.h"

namespace weft {

// Bytes that stay valid while the object lives.
class Resource {
 public:
  virtual ~Resource() = default;

  virtual std::string_view ToStringView() const = 0;
  const void* data() const { return ToStringView().data(); }
  size_t length() const { return ToStringView().size(); }
};

std::unique_ptr<Resource> MakeStringResource(std::string bytes);

// Implementations are thread-safe.
class Resources {
 public:
  struct Options {
    bool read_as_binary = true;  // Makes no difference for files.
  };

  virtual ~Resources() = default;

  virtual absl::StatusOr<std::unique_ptr<Resource>> Get(std::string_view id,
                                                        const Options& options) const = 0;
  absl::StatusOr<std::unique_ptr<Resource>> Get(std::string_view id) const { return Get(id, {}); }
};

// Reads files. A relative path is tried as given, then under bazel-bin/, then under `root`.
std::unique_ptr<Resources> CreateDefaultResources(std::string root = "");

// Set it on a graph to replace CreateDefaultResources().
inline constexpr GraphService<Resources> kResourcesService{"kResourcesService"};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_RESOURCES_H_
