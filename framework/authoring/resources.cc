#include "weft/framework/resources.h"

#include <filesystem>
#include <utility>

#include "absl/strings/str_join.h"
#include "weft/framework/authoring/file_resources.h"
#include "weft/framework/support/read_file.h"

namespace weft {
namespace {

class StringResource final : public Resource {
 public:
  explicit StringResource(std::string bytes) : bytes_(std::move(bytes)) {}
  std::string_view ToStringView() const override { return bytes_; }

 private:
  std::string bytes_;
};

class FileResource final : public Resource {
 public:
  FileResource(std::string path, std::string bytes)
      : path_(std::move(path)), bytes_(std::move(bytes)) {}
  std::string_view ToStringView() const override { return bytes_; }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::string bytes_;
};

class FileResources final : public Resources {
 public:
  explicit FileResources(std::vector<std::string> roots) : roots_(std::move(roots)) {
    std::erase(roots_, "");
  }

  absl::StatusOr<std::unique_ptr<Resource>> Get(std::string_view id,
                                                const Options& /*options*/) const override {
    std::vector<std::filesystem::path> folders = {"", "bazel-bin"};
    folders.insert(folders.end(), roots_.begin(), roots_.end());
    for (const std::filesystem::path& folder : folders) {
      absl::StatusOr<std::string> bytes = internal::ReadFile(folder / id);
      if (bytes.ok()) return std::make_unique<FileResource>(folder / id, *std::move(bytes));
      if (!absl::IsNotFound(bytes.status())) return bytes.status();
    }
    return NotFound() << "resource \"" << id << "\" is not in the working directory, bazel-bin or "
                      << (roots_.empty() ? "a resource root (none is set)"
                                         : absl::StrJoin(roots_, " or "));
  }

 private:
  std::vector<std::string> roots_;
};

}  // namespace

std::unique_ptr<Resource> MakeStringResource(std::string bytes) {
  return std::make_unique<StringResource>(std::move(bytes));
}

std::unique_ptr<Resources> CreateDefaultResources(std::string root) {
  return internal::CreateFileResources({std::move(root)});
}

namespace internal {

std::unique_ptr<Resources> CreateFileResources(std::vector<std::string> roots) {
  return std::make_unique<FileResources>(std::move(roots));
}

std::string PathOf(const Resource& resource) {
  const auto* const file = dynamic_cast<const FileResource*>(&resource);
  return file != nullptr ? file->path() : "";
}

}  // namespace internal
}  // namespace weft
