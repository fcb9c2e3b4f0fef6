// Whether two paths lead to one file.

#ifndef WEFT_MEDIA_IO_OVERLAP_H_
#define WEFT_MEDIA_IO_OVERLAP_H_

#include <string>

namespace weft::internal {

// Whether the two may name one file: through links, or as an item of a sequence.
bool Overlap(const std::string& a, const std::string& b);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_IO_OVERLAP_H_
