// Which file a path leads to, and whether two paths lead to the same one.

#ifndef WEFT_MEDIA_IO_OVERLAP_H_
#define WEFT_MEDIA_IO_OVERLAP_H_

#include <filesystem>
#include <string>

namespace weft::internal {

// The absolute path that writing to `path` would create or replace, with every link followed.
std::filesystem::path FollowLinks(const std::filesystem::path& path);

// Whether the two may name one file: through links, or as an item of a sequence.
bool Overlap(const std::string& a, const std::string& b);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_IO_OVERLAP_H_
