#include "weft/framework/plugins/embedded_protos.h"

#include <algorithm>
#include <climits>
#include <map>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/io/coded_stream.h"
#include "weft/framework/support/protobuf_versions.h"

namespace weft::internal {
namespace {

namespace pb = google::protobuf;

// Symbols may be hidden or stripped, so this looks for the data: a serialized FileDescriptorProto,
// whose first field is the file's name, and after it a zero.
std::vector<pb::FileDescriptorProto> FindFiles(std::string_view image) {
  constexpr std::string_view kSuffix = ".proto";
  constexpr char kNameTag = '\n';
  const QuietParsing false_starts_are_no_errors;
  std::vector<pb::FileDescriptorProto> files;
  for (size_t end = 0; (end = image.find(kSuffix, end)) != std::string_view::npos;) {
    end += kSuffix.size();
    for (size_t start = end - std::min<size_t>(end, PATH_MAX); start < end; ++start) {
      if (image[start] != kNameTag) continue;
      const auto* const bytes = reinterpret_cast<const uint8_t*>(&image[start]);
      const int size = std::min<size_t>(image.size() - start, INT_MAX);
      pb::io::CodedInputStream name(bytes + 1, size - 1);
      uint32_t length = 0;
      if (!name.ReadVarint32(&length) || start + 1 + name.CurrentPosition() + length != end)
        continue;
      pb::io::CodedInputStream whole(bytes, size);
      if (pb::FileDescriptorProto file; file.MergePartialFromCodedStream(&whole)) {
        files.push_back(std::move(file));
        end = std::max(end, start + whole.CurrentPosition());
        break;
      }
    }
  }
  return files;
}

// Something that only one file in a process may have.
struct Claim {
  std::string what;
  const pb::FileDescriptor* loaded_by;  // Or null.
};

const pb::DescriptorPool& Loaded() { return *pb::DescriptorPool::generated_pool(); }

// `scope` is a file or a message.
template <typename Scope>
void ClaimExtensionNumbers(const Scope& scope, std::vector<Claim>& claims) {
  for (const pb::FieldDescriptorProto& field : scope.extension()) {
    const std::string name = field.extendee().substr(field.extendee().starts_with('.'));
    const pb::Descriptor* const extendee = Loaded().FindMessageTypeByName(name);
    const pb::FieldDescriptor* const taken =
        extendee == nullptr ? nullptr : Loaded().FindExtensionByNumber(extendee, field.number());
    claims.push_back({absl::StrCat("extension number ", field.number(), " of ", name),
                      taken == nullptr ? nullptr : taken->file()});
  }
  if constexpr (requires { scope.nested_type(); }) {
    for (const auto& message : scope.nested_type()) ClaimExtensionNumbers(message, claims);
  } else {
    for (const auto& message : scope.message_type()) ClaimExtensionNumbers(message, claims);
  }
}

std::vector<Claim> ClaimsOf(const pb::FileDescriptorProto& file) {
  std::vector<Claim> claims = {{file.name(), nullptr}};
  const auto claim_names = [&](const auto& declarations) {
    for (const auto& declared : declarations) {
      const std::string name =
          absl::StrCat(file.package(), file.package().empty() ? "" : ".", declared.name());
      claims.push_back({name, Loaded().FindFileContainingSymbol(name)});
    }
  };
  claim_names(file.message_type());
  claim_names(file.enum_type());
  for (const auto& type : file.enum_type()) claim_names(type.value());
  claim_names(file.extension());
  claim_names(file.service());
  ClaimExtensionNumbers(file, claims);
  return claims;
}

}  // namespace

absl::StatusOr<int> CheckEmbeddedProtos(std::span<const SharedObject> libraries) {
  int count = 0;
  std::map<std::string, std::string> claimed_by;
  for (const SharedObject& library : libraries) {
    for (const pb::FileDescriptorProto& file : FindFiles(library.bytes)) {
      ++count;
      const std::string path = library.path;
      if (Loaded().FindFileByName(file.name()) != nullptr) {
        return AlreadyExists() << path << ": " << file.name()
                               << " is already loaded; link the library that has it, and do not "
                                  "compile it again, or give your own file another path";
      }
      for (const auto& [what, loaded_by] : ClaimsOf(file)) {
        const auto [first, added] = claimed_by.emplace(what, file.name() + " in " + path);
        if (added && loaded_by == nullptr) continue;
        return AlreadyExists() << path << ": " << file.name() << " has " << what << ", and so has "
                               << (added ? absl::StrCat("the loaded ", loaded_by->name())
                                         : first->second);
      }
    }
  }
  return count;
}

}  // namespace weft::internal
