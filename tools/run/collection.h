// The pictures and videos that a folder or a glob names.

#ifndef WEFT_TOOLS_RUN_COLLECTION_H_
#define WEFT_TOOLS_RUN_COLLECTION_H_

#include <filesystem>
#include <string>
#include <vector>

#include "weft/framework/status.h"

namespace weft::internal {

// Whether it is a folder or ends in a slash, or has a wildcard and is the name of no file.
bool NamesCollection(const std::string& path);

struct FileCollection {
  struct Member {
    std::string name;  // Its path from the root.
    // An output in another format is named by this, with its extension. No two have the same.
    std::string stem;
  };

  // `path` may also be one file. Hidden files and the contents of subfolders are left out.
  static absl::StatusOr<FileCollection> Find(const std::string& path);

  std::filesystem::path root;   // The folder, or those parts of the glob that have no wildcard.
  std::vector<Member> members;  // In order of name. There is at least one.
  int other_files = 0;          // These are neither pictures nor videos.
  int subfolders = 0;
};

}  // namespace weft::internal

#endif  // WEFT_TOOLS_RUN_COLLECTION_H_
