// The two interfaces between streams of packets and the world outside a graph.

#ifndef WEFT_MEDIA_IO_PACKET_IO_H_
#define WEFT_MEDIA_IO_PACKET_IO_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weft/formats/storage.h"
#include "weft/framework/packet.h"
#include "weft/framework/status.h"
#include "weft/framework/timestamp.h"

namespace weft::internal {

class VideoSource;

// A packet at `time` or, if the packet is empty, word that nothing comes before `time`.
struct StreamEvent {
  Timestamp time;
  Packet packet;
};

// What a reader knows of its stream as a whole.
struct StreamInfo {
  bool pictures = false;
  bool tensors = false;
  bool live = false;             // A camera, a stream or a pipe: it has no end to fall short of.
  bool cannot_wait = false;      // Its frames come whether or not they are read.
  int64_t expected_packets = 0;  // 0 if unknown.
  double seconds = 0;            // Likewise.
  double frames_per_second = 30;
};

// Not thread-safe. Memory does not grow with the length of the stream.
class PacketReader {
 public:
  virtual ~PacketReader() = default;

  // The next event in timestamp order, or nothing at the end. Errors start with where().
  absl::StatusOr<std::optional<StreamEvent>> Next() {
    WEFT_ASSIGN_OR_RETURN(std::optional<StreamEvent> event, Read(), _ << where());
    return event;
  }

  // The file, and the line if it has lines, of the latest event.
  virtual std::string where() const = 0;

  const StreamInfo& info() const { return info_; }
  // What a video that is written can take over from this input. Null if it has no clock.
  virtual std::shared_ptr<VideoSource> video() const { return nullptr; }
  void SetLive() { info_.live = true; }
  // For the user, once the reading is over.
  const std::vector<std::string>& warnings() const { return warnings_; }

  // Where frames will go from now on, so that a decoder can write them to pinned memory.
  void SetDestination(Placement destination) { destination_ = std::move(destination); }

 protected:
  StreamInfo info_;
  std::vector<std::string> warnings_;
  Placement destination_;

 private:
  virtual absl::StatusOr<std::optional<StreamEvent>> Read() = 0;
};

// Not thread-safe. Memory does not grow with the length of the stream. Errors start with name().
class PacketWriter {
 public:
  explicit PacketWriter(std::string name) : name_(std::move(name)) {}
  virtual ~PacketWriter() = default;

  // Packets come in timestamp order.
  absl::Status Write(const Packet& packet) {
    WEFT_RETURN_IF_ERROR(Append(packet)) << name_;
    ++packets_;
    return absl::OkStatus();
  }

  // Completes the file. Call it once, after the last packet.
  absl::Status Finish() {
    WEFT_RETURN_IF_ERROR(Close()) << name_;
    return absl::OkStatus();
  }

  const std::string& name() const { return name_; }
  int64_t packets() const { return packets_; }
  // For the user, after Finish.
  const std::vector<std::string>& warnings() const { return warnings_; }

 protected:
  std::vector<std::string> warnings_;

 private:
  virtual absl::Status Append(const Packet& packet) = 0;
  virtual absl::Status Close() = 0;

  std::string name_;
  int64_t packets_ = 0;
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_IO_PACKET_IO_H_
