// Contracts are code, so tools learn of a calculator's tags and options by listening to one.

#ifndef WEFT_FRAMEWORK_LOOKUP_LOG_H_
#define WEFT_FRAMEWORK_LOOKUP_LOG_H_

#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

namespace weft {

class TagMap;

namespace internal {

// While one lives, it notes what its thread looks up.
class LookupLog {
 public:
  LookupLog();
  LookupLog(const LookupLog&) = delete;
  ~LookupLog();

  static void NoteMissingTag(const TagMap* ports, std::string_view tag);
  static void NoteOptions(const std::type_info& type);

  std::vector<std::pair<const TagMap*, std::string>> missing_tags;
  std::vector<const std::type_info*> options;

 private:
  LookupLog* outer_;
};

}  // namespace internal
}  // namespace weft

#endif  // WEFT_FRAMEWORK_LOOKUP_LOG_H_
