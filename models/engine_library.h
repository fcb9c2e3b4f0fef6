// An inference engine's shared library, which is opened at run time and never closed.

#ifndef WEFT_MODELS_ENGINE_LIBRARY_H_
#define WEFT_MODELS_ENGINE_LIBRARY_H_

#include <string>

#include "absl/status/statusor.h"

namespace weft::internal {

class EngineLibrary {
 public:
  // Looks in $WEFT_ENGINE_DIR, by default where `./dev` puts engines. `wheel` is the PyPI package
  // that has the file.
  static absl::StatusOr<EngineLibrary> Open(const char* file, const char* wheel);

  absl::StatusOr<void*> Find(const std::string& symbol) const;

 private:
  void* handle_ = nullptr;
  std::string path_;
  std::string wheel_;
};

}  // namespace weft::internal

#endif  // WEFT_MODELS_ENGINE_LIBRARY_H_
