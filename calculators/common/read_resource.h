// Reads a model, or a file that goes with one.

#ifndef WEFT_CALCULATORS_COMMON_READ_RESOURCE_H_
#define WEFT_CALCULATORS_COMMON_READ_RESOURCE_H_

#include <memory>
#include <string>

#include "weft/framework/resources.h"

namespace weft::internal {

// As Resources::Get, but an error says how to get the file.
inline absl::StatusOr<std::unique_ptr<Resource>> ReadResource(const Resources& resources,
                                                              const std::string& id) {
  absl::StatusOr<std::unique_ptr<Resource>> resource = resources.Get(id);
  if (!absl::IsNotFound(resource.status())) return resource;
  const char* const download =
      "weft-fetch or `./dev fetch` puts the models of MediaPipe's wheel in ~/.cache/weft/models; "
      "add others there. ";
  return NotFound() << resource.status().message() << ". "
                    << (id.starts_with("mediapipe/modules/") ? download : "")
                    << "--resource-root names another folder for all of a graph's files. A program "
                       "sets a resource root or loader";
}

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_COMMON_READ_RESOURCE_H_
