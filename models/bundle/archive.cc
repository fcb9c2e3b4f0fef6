#include "weft/models/bundle/archive.h"

#include <algorithm>
#include <new>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "unzip.h"
#include "weft/framework/support/read_file.h"

namespace weft::internal {
namespace {

constexpr size_t kLongestName = 512;
constexpr size_t kMostNamesShown = 20;
constexpr std::align_val_t kAlignment{64};

// From the format's specification.
constexpr std::string_view kEntrySignature = "PK\3\4";
constexpr size_t kEntryHeaderSize = 30;  // The entry's name follows.
constexpr int kEncryptedFlag = 1;
constexpr int kStored = 0, kDeflated = 8;

struct Entry {
  std::string path;
  unz_file_info64 info;
  unz64_file_pos position;
};

// minizip, reading from memory. For one thread.
class Unzipper {
 public:
  explicit Unzipper(std::string_view bytes) : bytes_(bytes) {
    zlib_filefunc64_def functions = {
        .zopen64_file = [](void* self, const void*, int) { return self; },
        .zread_file = Read,
        .ztell64_file = [](void* self, void*) -> ZPOS64_T { return From(self).position_; },
        .zseek64_file = Seek,
        .zclose_file = [](void*, void*) { return 0; },
        .zerror_file = [](void*, void*) { return 0; },
        .opaque = this};
    file_ = unzOpen2_64("", &functions);
  }
  Unzipper(const Unzipper&) = delete;
  ~Unzipper() {
    if (file_ != nullptr) unzClose(file_);
  }

  // Null if the bytes are no archive, which every function of minizip reports as an error.
  unzFile file() const { return file_; }

 private:
  static Unzipper& From(void* self) { return *static_cast<Unzipper*>(self); }

  static uLong Read(void* self, void*, void* target, uLong size) {
    Unzipper& from = From(self);
    const size_t copied = from.bytes_.copy(static_cast<char*>(target), size, from.position_);
    from.position_ += copied;
    return copied;
  }

  static long Seek(void* self, void*, ZPOS64_T offset, int origin) {
    Unzipper& from = From(self);
    if (origin == ZLIB_FILEFUNC_SEEK_CUR) offset += from.position_;
    if (origin == ZLIB_FILEFUNC_SEEK_END) offset += from.bytes_.size();
    if (offset > from.bytes_.size()) return -1;
    from.position_ = offset;
    return 0;
  }

  const std::string_view bytes_;
  size_t position_ = 0;
  unzFile file_;
};

std::string Quoted(std::string_view name) {
  return absl::StrCat("\"", absl::Utf8SafeCHexEscape(std::string(name)), "\"");
}

absl::Status Corrupt(std::string_view fault) {
  return InvalidArgument() << "it is cut short or corrupt (" << fault
                           << "); copy or download it again";
}

// Where a bundle's first entry starts, which may be after some padding. npos if it is no bundle.
size_t FirstEntryOf(const ModelFile& file) {
  return file.IsTflite() ? std::string_view::npos : file.bytes.substr(0, 64).find(kEntrySignature);
}

absl::Status WhyThereIsNoList(const ModelFile& file) {
  if (StartsAsBundle(file)) return Corrupt("its list of entries is missing");
  if (file.IsTflite())
    return InvalidArgument() << "it is a model with no files appended, so it may be cut short";
  WEFT_RETURN_IF_ERROR(CheckIsNoPlaceholder(file.bytes));
  return InvalidArgument() << "it is neither a .tflite model nor a bundle, which is a ZIP archive";
}

absl::StatusOr<std::vector<Entry>> ListEntries(const ModelFile& file) {
  const Unzipper zip(file.bytes);
  unz_global_info64 whole;
  if (unzGetGlobalInfo64(zip.file(), &whole) != UNZ_OK) return WhyThereIsNoList(file);
  if (whole.number_entry > Archive::kMostEntries) {
    return ResourceExhausted() << "it has " << whole.number_entry << " entries, and the limit is "
                               << Archive::kMostEntries;
  }
  std::vector<Entry> entries(whole.number_entry);
  uint64_t bytes_left = Archive::kMostBytes;
  for (Entry& entry : entries) {
    char path[kLongestName + 1] = {};
    if ((&entry == entries.data() ? unzGoToFirstFile : unzGoToNextFile)(zip.file()) != UNZ_OK ||
        unzGetCurrentFileInfo64(zip.file(), &entry.info, path, kLongestName, nullptr, 0, nullptr,
                                0) != UNZ_OK ||
        unzGetFilePos64(zip.file(), &entry.position) != UNZ_OK)
      return Corrupt("its list of entries cannot be read");
    entry.path = path;
    if (entry.info.uncompressed_size > bytes_left) {
      return ResourceExhausted() << "with the entry " << Quoted(entry.path) << ", it unpacks to "
                                 << "more than the limit of " << (Archive::kMostBytes >> 20)
                                 << " MiB";
    }
    bytes_left -= entry.info.uncompressed_size;
  }
  return entries;
}

// A bundle's entries are archives too. If it is cut just after one, minizip finds that one's list.
bool ListsFirstEntry(const ModelFile& file, const std::vector<Entry>& entries) {
  const size_t start = FirstEntryOf(file);
  if (start == std::string_view::npos) return true;
  const std::string_view name =
      file.bytes.substr(std::min(start + kEntryHeaderSize, file.bytes.size()));
  return std::ranges::any_of(entries,
                             [&](const Entry& entry) { return name.starts_with(entry.path); });
}

bool IsLitter(const Entry& entry) {
  const std::string_view path = entry.path, name = path.substr(path.rfind('/') + 1);
  return name.empty() || name == ".DS_Store" || name.starts_with("._");
}

// The length of the folders that all paths start with.
size_t SharedFolders(const std::vector<Entry>& entries) {
  if (entries.empty()) return 0;
  std::string_view shared = entries[0].path;
  for (const Entry& entry : entries) {
    shared = {shared.begin(), std::ranges::mismatch(shared, entry.path).in1};
  }
  return shared.rfind('/') + 1;
}

absl::Status NoEntry(std::string_view name, const std::vector<std::string>& names) {
  StatusBuilder error = NotFound();
  error << "it has no entry " << Quoted(name) << "; it has " << (names.empty() ? "none" : "");
  for (size_t i = 0; i < std::min(names.size(), kMostNamesShown); ++i) {
    error << (i > 0 ? ", " : "") << Quoted(names[i]);
  }
  if (names.size() > kMostNamesShown) error << " and " << names.size() - kMostNamesShown << " more";
  return error;
}

// Stops at the size that the list claims.
absl::StatusOr<ModelFile> Unpack(std::string_view archive, const Entry& entry) {
  const size_t size = entry.info.uncompressed_size;
  const std::shared_ptr<char> bytes(static_cast<char*>(operator new(size, kAlignment)),
                                    [](char* memory) { operator delete(memory, kAlignment); });
  const Unzipper zip(archive);
  if (unzGoToFilePos64(zip.file(), &entry.position) != UNZ_OK ||
      unzOpenCurrentFile(zip.file()) != UNZ_OK ||
      (size > 0 && std::cmp_not_equal(unzReadCurrentFile(zip.file(), bytes.get(), size), size)))
    return Corrupt("the entry " + Quoted(entry.path) + " cannot be unpacked");
  // Some versions of minizip check the CRC only once they have reached the end.
  if (char more;
      unzReadCurrentFile(zip.file(), &more, 1) != 0 || unzCloseCurrentFile(zip.file()) != UNZ_OK)
    return Corrupt("the entry " + Quoted(entry.path) + " does not match its size and checksum");
  return ModelFile{.bytes = {bytes.get(), size}, .owner = bytes};
}

}  // namespace

bool StartsAsBundle(const ModelFile& file) { return FirstEntryOf(file) != std::string_view::npos; }

absl::Status CheckIsNoPlaceholder(std::string_view bytes) {
  if (bytes.empty()) return InvalidArgument() << "it is empty";
  std::string start(WithoutByteOrderMark(bytes.substr(0, 256)));
  absl::StripLeadingAsciiWhitespace(&start);
  if (start.starts_with("version https://git-lfs"))
    return InvalidArgument() << "it is a Git LFS pointer; run `git lfs pull` to get the file";
  if (start.starts_with('<'))
    return InvalidArgument() << "it is a web page; download the file that the page links to";
  return absl::OkStatus();
}

struct Archive::Directory {
  ModelFile file;
  std::vector<std::string> names;
  std::vector<Entry> entries;  // One for each name.
};

absl::StatusOr<Archive> Archive::Open(const ModelFile& file) {
  WEFT_ASSIGN_OR_RETURN(std::vector<Entry> entries, ListEntries(file));
  if (!ListsFirstEntry(file, entries)) return WhyThereIsNoList(file);
  for (Entry& entry : entries) std::ranges::replace(entry.path, '\\', '/');
  std::erase_if(entries, IsLitter);
  const size_t folders = SharedFolders(entries);
  auto directory = std::make_shared<Directory>(Directory{.file = file});
  for (Entry& entry : entries) {
    std::string name = entry.path.substr(folders);
    const auto older = std::ranges::find(directory->names, name);
    if (older != directory->names.end()) {  // Some tools replace an entry by adding another.
      directory->entries[older - directory->names.begin()] = std::move(entry);
      continue;
    }
    directory->names.push_back(std::move(name));
    directory->entries.push_back(std::move(entry));
  }
  return Archive(std::move(directory));
}

const std::vector<std::string>& Archive::names() const { return directory_->names; }

bool Archive::Has(std::string_view name) const {
  return std::ranges::find(names(), name) != names().end();
}

absl::StatusOr<ModelFile> Archive::Read(std::string_view name, uint64_t most_bytes) const {
  if (!Has(name)) return NoEntry(name, names());
  const Entry& entry = directory_->entries[std::ranges::find(names(), name) - names().begin()];
  if ((entry.info.flag & kEncryptedFlag) != 0) {
    return InvalidArgument() << "its entry " << Quoted(name)
                             << " is encrypted; pack it again without a password";
  }
  if (entry.info.compression_method != kStored && entry.info.compression_method != kDeflated) {
    return Unimplemented() << "its entry " << Quoted(name) << " is compressed by method "
                           << entry.info.compression_method << "; store it, or use Deflate";
  }
  if (entry.info.uncompressed_size > most_bytes) {
    return ResourceExhausted() << "its entry " << Quoted(name) << " unpacks to more than the "
                               << "limit of " << most_bytes << " bytes";
  }
  return Unpack(directory_->file.bytes, entry);
}

}  // namespace weft::internal
