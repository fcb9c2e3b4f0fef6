// Numbered files, such as "frames/name_%04d.png".

#ifndef WEFT_MEDIA_IO_SEQUENCE_H_
#define WEFT_MEDIA_IO_SEQUENCE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "weft/framework/status.h"

namespace weft::internal {

class Sequence {
 public:
  // A file name is a sequence if it holds %d or %0Nd with no letter or digit next. Any other % is
  // text.
  static std::optional<Sequence> Parse(const std::string& path);

  std::string Path(int64_t number) const;
  // The number of the item with this file name, if it is one.
  std::optional<int64_t> NumberOf(std::string_view file_name) const;
  // Visits the number of each item that exists, in no order.
  void ForEachExisting(absl::FunctionRef<void(int64_t)> visit) const;

  struct Range {
    int64_t first = 0;
    int64_t count = 0;
  };
  // The items that exist. Fails unless they follow one another with no gap.
  absl::StatusOr<Range> Find() const;

 private:
  std::string FileName(int64_t number) const;

  std::string folder_;  // Empty, or ends in a slash.
  std::string prefix_;
  int digits_ = 1;
  std::string suffix_;
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_IO_SEQUENCE_H_
