#include "weft/media/io/items.h"

#include <cmath>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "weft/media/io/file.h"
#include "weft/media/io/sequence.h"

namespace weft::internal {
namespace {

class ItemReader final : public PacketReader {
 public:
  ItemReader(std::string path, std::optional<Sequence> sequence, Sequence::Range range,
             ReadItem read, bool pictures)
      : path_(std::move(path)),
        sequence_(std::move(sequence)),
        range_(range),
        read_(std::move(read)) {
    info_.pictures = pictures;
    info_.tensors = !pictures;
    info_.expected_packets = range.count;
  }

  std::string where() const override { return path_; }

 private:
  absl::StatusOr<std::optional<StreamEvent>> Read() override {
    if (index_ == range_.count) return std::nullopt;
    if (sequence_) path_ = sequence_->Path(range_.first + index_);
    WEFT_ASSIGN_OR_RETURN(const Packet packet, read_(path_));
    const Timestamp time(std::llround(index_++ * 1e6 / info_.frames_per_second));
    return StreamEvent{time, packet.At(time)};
  }

  std::string path_;
  const std::optional<Sequence> sequence_;
  const Sequence::Range range_;
  const ReadItem read_;
  int64_t index_ = 0;
};

class LoneWriter final : public PacketWriter {
 public:
  LoneWriter(std::string name, std::string staged, WriteItem write)
      : PacketWriter(std::move(name)), staged_(std::move(staged)), write_(write) {}

 private:
  absl::Status Append(const Packet& packet) override {
    if (packets() == 0) return write_(packet, staged_);
    const std::filesystem::path path = name();
    return InvalidArgument() << "the file holds one packet, but a second came at "
                             << packet.Timestamp() << "; to keep them all, name a sequence such as "
                             << path.stem().string() << "_%04d" << path.extension().string();
  }

  absl::Status Close() override {
    if (packets() == 0) return FailedPrecondition() << "the stream ended with no packet to write";
    return absl::OkStatus();
  }

  const std::string staged_;
  const WriteItem write_;
};

class SequenceWriter final : public PacketWriter {
 public:
  SequenceWriter(std::string name, Sequence sequence, WriteItem write, PendingOutputs& pending)
      : PacketWriter(std::move(name)),
        sequence_(std::move(sequence)),
        write_(write),
        pending_(pending) {}

 private:
  absl::Status Append(const Packet& packet) override {
    WEFT_ASSIGN_OR_RETURN(const std::string staged, pending_.Stage(sequence_.Path(packets())),
                          _ << "item " << packets());
    WEFT_RETURN_IF_ERROR(write_(packet, staged)) << "item " << packets();
    return absl::OkStatus();
  }

  // Files that this run did not write are not its to remove.
  absl::Status Close() override {
    int64_t others = 0;
    sequence_.ForEachExisting([&](int64_t number) { others += number >= packets(); });
    if (others > 0) {
      warnings_.push_back(absl::StrCat(others, " older file(s) numbered ", packets(),
                                       " or higher remain, and look like part of this sequence"));
    }
    return absl::OkStatus();
  }

  const Sequence sequence_;
  const WriteItem write_;
  PendingOutputs& pending_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<PacketReader>> OpenItemReader(const std::string& path, ReadItem read,
                                                             bool pictures) {
  std::error_code error;
  const bool exists = std::filesystem::exists(std::filesystem::status(path, error));
  if (exists) {
    return std::make_unique<ItemReader>(path, std::nullopt, Sequence::Range{.count = 1},
                                        std::move(read), pictures);
  }
  const std::optional<Sequence> sequence = Sequence::Parse(path);
  if (!sequence) return SystemError(error.value());
  WEFT_ASSIGN_OR_RETURN(const Sequence::Range range, sequence->Find());
  return std::make_unique<ItemReader>(path, sequence, range, std::move(read), pictures);
}

absl::StatusOr<std::unique_ptr<PacketWriter>> OpenItemWriter(const std::string& path,
                                                             WriteItem write,
                                                             PendingOutputs& pending,
                                                             bool is_lone) {
  const std::optional<Sequence> sequence = is_lone ? std::nullopt : Sequence::Parse(path);
  WEFT_ASSIGN_OR_RETURN(std::string first, pending.Stage(sequence ? sequence->Path(0) : path));
  if (sequence) return std::make_unique<SequenceWriter>(path, *sequence, write, pending);
  return std::make_unique<LoneWriter>(path, std::move(first), write);
}

}  // namespace weft::internal
