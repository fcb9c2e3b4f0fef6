// Which options the code of a calculator or a subgraph reads, for code that does not declare them.

#ifndef WEFT_FRAMEWORK_AUTHORING_OPTION_LOOKUPS_H_
#define WEFT_FRAMEWORK_AUTHORING_OPTION_LOOKUPS_H_

#include <typeinfo>
#include <vector>

namespace weft::internal {

// While one lives, it notes the types of the options that its thread looks up.
class OptionLookups {
 public:
  OptionLookups();
  OptionLookups(const OptionLookups&) = delete;
  ~OptionLookups();

  static void Note(const std::type_info& type);

  const std::vector<const std::type_info*>& types() const { return types_; }

 private:
  OptionLookups* outer_;
  std::vector<const std::type_info*> types_;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_AUTHORING_OPTION_LOOKUPS_H_
