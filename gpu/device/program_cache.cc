#include "weft/gpu/device/program_cache.h"

#include <algorithm>
#include <fstream>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "weft/framework/status.h"
#include "weft/framework/support/read_file.h"
#include "weft/framework/tracing/tracer.h"

namespace weft::internal {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxInMemory = 512;
constexpr size_t kMaxOnDisk = 1024;
constexpr size_t kMaxFileBytes = 64 << 20;
constexpr char kExtension[] = ".weft-program";
constexpr size_t kDigestSize = 16;

std::string Digest(std::string_view bytes) {
  return absl::StrCat(absl::Hex(std::hash<std::string_view>()(bytes), absl::kZeroPad16));
}

// A file holds a digest of the rest, the whole key, and the binary. Drivers crash on damaged ones.
std::optional<std::string> ReadBinary(const fs::path& file, const std::string& key) {
  const absl::StatusOr<std::string> stored = ReadFile(file, kMaxFileBytes);
  if (!stored.ok() || stored->size() <= kDigestSize + key.size()) return std::nullopt;
  const std::string_view rest = std::string_view(*stored).substr(kDigestSize);
  if (!stored->starts_with(Digest(rest)) || !rest.starts_with(key)) return std::nullopt;
  return std::string(rest.substr(key.size()));
}

void RemoveOldest(const fs::path& directory) {
  std::error_code error;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (fs::directory_iterator each(directory, error); each != fs::directory_iterator();
       each.increment(error)) {
    if (each->path().extension() == kExtension)
      files.emplace_back(each->last_write_time(error), *each);
  }
  std::ranges::sort(files, std::greater());
  for (size_t i = kMaxOnDisk; i < files.size(); ++i) fs::remove(files[i].second, error);
}

// A reader that meets the file half written finds it damaged, and compiles for itself.
void WriteBinary(const fs::path& file, const std::string& key, const std::string& binary) {
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  const std::string rest = key + binary;
  std::ofstream(file, std::ios::binary) << Digest(rest) << rest;
  RemoveOldest(file.parent_path());
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Program>> ProgramCache::Get(const std::string& source,
                                                                 int group_size) {
  {
    const MutexLock lock(mutex_);
    if (const auto found = programs_.find(source); found != programs_.end()) return found->second;
  }
  const auto start = Tracer::Clock::now();
  WEFT_ASSIGN_OR_RETURN(std::shared_ptr<const Program> program, LoadOrCompile(source, group_size));
  if (const Tracer& tracer = Tracer::Current())
    tracer.Record(TraceSpan::Kind::kPlan, "making a program", start);
  const MutexLock lock(mutex_);
  // Whoever uses a program holds it, so eviction costs a running graph nothing.
  if (programs_.size() >= kMaxInMemory) programs_.erase(programs_.begin());
  return programs_.try_emplace(source, std::move(program)).first->second;
}

absl::StatusOr<std::unique_ptr<Program>> ProgramCache::LoadOrCompile(const std::string& source,
                                                                     int group_size) {
  const DeviceInfo& device = driver_.info();
  const std::string key =
      absl::StrCat(device.name, "\n", device.version, "\n", source.size(), "\n", source);
  const fs::path file = directory_ / (Digest(key) + kExtension);
  if (const auto binary = directory_.empty() ? std::nullopt : ReadBinary(file, key)) {
    if (auto loaded = driver_.Load(*binary, group_size, queue_); loaded.ok()) return loaded;
  }
  WEFT_ASSIGN_OR_RETURN(std::unique_ptr<Program> program,
                        driver_.Compile(source, group_size, queue_));
  ++compiled_;
  if (directory_.empty()) return program;
  if (const std::string binary = driver_.Save(*program, queue_); !binary.empty())
    WriteBinary(file, key, binary);
  return program;
}

}  // namespace weft::internal
