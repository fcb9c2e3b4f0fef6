// A node's streams and output side packets, as one call of its calculator sees them.

#ifndef WEFT_FRAMEWORK_STREAMS_H_
#define WEFT_FRAMEWORK_STREAMS_H_

#include <string>
#include <vector>

#include "weft/framework/collection.h"
#include "weft/framework/packet.h"
#include "weft/framework/packet_type.h"

namespace weft {
namespace internal {

class Dataflow;
class Invocation;

// The state of a port that lasts from one call to the next.
struct InputPort {
  const std::string* name;
  Packet header;
};
struct OutputPort {
  const std::string* name;
  const PacketType* type;
  Packet header;
  TimestampDiff offset = TimestampDiff::Unset();
  TypeId first_type;  // The first of the types that `type` accepts.
  bool takes_any_type = false;
  bool is_read = false;
};

}  // namespace internal

class InputStream {
 public:
  // If there is no packet at the input timestamp, an empty one, stamped with the latest timestamp
  // that this stream has settled. The calculator may move the packet out.
  Packet& Value() { return packet_; }
  const Packet& Value() const { return packet_; }
  template <typename T>
  const T& Get() const {
    return packet_.Get<T>();
  }
  bool IsEmpty() const { return packet_.IsEmpty(); }
  // The stream is closed and nothing more is queued.
  bool IsDone() const { return done_; }
  const Packet& Header() const { return port_->header; }
  const std::string& Name() const { return *port_->name; }

 private:
  friend class InputQueue;
  friend class internal::Invocation;

  Packet packet_;
  const internal::InputPort* port_ = nullptr;
  bool done_ = false;
};

// What a call adds is published when it returns OK. Misuse, such as a packet of the wrong type,
// fails the run at that point.
class OutputStream {
 public:
  // An empty packet only settles its timestamp.
  void AddPacket(Packet&& packet) {
    if (packet.IsEmpty() || packet.Timestamp().IsSpecialValue() || is_unusual_ ||
        !(port_->takes_any_type || packet.GetTypeId() == port_->first_type)) [[unlikely]] {
      return AddUnusual(std::move(packet));
    }
    bound_ = Timestamp::CreateNoErrorChecking(packet.Timestamp().Value() + 1);
    if (port_->is_read) packets_.push_back(std::move(packet));
  }
  void AddPacket(const Packet& packet) { AddPacket(Packet(packet)); }
  // Takes ownership of `value`.
  template <typename T>
  void Add(T* value, Timestamp timestamp) {
    AddPacket(Adopt(value).At(timestamp));
  }

  // Promises that no packet before `bound` will follow.
  void SetNextTimestampBound(Timestamp bound);
  Timestamp NextTimestampBound() const { return closed_ ? Timestamp::Done() : bound_; }
  void Close() { closed_ = is_unusual_ = true; }
  bool IsClosed() const { return closed_; }

  // Only in Open. See CalculatorContract::SetTimestampOffset.
  void SetOffset(TimestampDiff offset);
  bool OffsetEnabled() const { return port_->offset != TimestampDiff::Unset(); }
  TimestampDiff Offset() const { return port_->offset; }

  // Only in Open. A header has no timestamp, and consumers can read it from their Open on.
  void SetHeader(const Packet& header);
  const Packet& Header() const { return port_->header; }
  const std::string& Name() const { return *port_->name; }

 private:
  friend class internal::Dataflow;
  friend class internal::Invocation;

  void AddUnusual(Packet packet);
  bool CheckInOpen(const char* method);
  void Fail(const absl::Status& status);

  std::vector<Packet> packets_;
  Timestamp bound_ = Timestamp::PreStream();
  Timestamp requested_bound_;  // Unset unless this call set one.
  bool closed_ = false;
  bool is_unusual_ = false;  // Closed, or given a bound or a special timestamp in this call.
  internal::OutputPort* port_ = nullptr;
  class CalculatorContext* context_ = nullptr;
};

class OutputSidePacket {
 public:
  // Once per run, in Open, Process or Close. The packet is not empty and has no timestamp.
  void Set(const Packet& packet);

 private:
  friend class internal::Invocation;

  Packet packet_;
  const std::string* name_ = nullptr;
  const PacketType* type_ = nullptr;
  class CalculatorContext* context_ = nullptr;
};

using InputStreamSet = Collection<InputStream>;
using OutputStreamSet = Collection<OutputStream>;
using OutputSidePacketSet = Collection<OutputSidePacket>;
using PacketSet = Collection<Packet>;

}  // namespace weft

#endif  // WEFT_FRAMEWORK_STREAMS_H_
