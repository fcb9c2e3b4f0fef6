#include "weft/framework/streams.h"

#include "weft/framework/calculator_context.h"

namespace weft {

void OutputStream::SetNextTimestampBound(Timestamp bound) {
  if (!bound.IsAllowedInStream() && bound != Timestamp::OneOverPostStream()) {
    return Fail(FailedPrecondition() << bound << " cannot be a bound"
                                     << (bound == Timestamp::Done() ? "; call Close" : ""));
  }
  bound_ = requested_bound_ = bound;
  is_unusual_ = true;
}

void OutputStream::SetOffset(TimestampDiff offset) {
  if (CheckInOpen("SetOffset")) port_->offset = offset;
}

void OutputStream::SetHeader(const Packet& header) {
  if (header.Timestamp() != Timestamp::Unset()) {
    return Fail(InvalidArgument() << "a header cannot have a timestamp");
  }
  if (CheckInOpen("SetHeader")) port_->header = header;
}

void OutputStream::AddUnusual(Packet packet) {
  if (closed_) {
    Fail(FailedPrecondition() << "a packet was added after the stream was closed");
  } else if (packet.IsEmpty()) {
    if (packet.Timestamp().IsAllowedInStream()) {
      SetNextTimestampBound(packet.Timestamp().NextAllowedInStream());
    }
  } else if (!packet.Timestamp().IsAllowedInStream()) {
    Fail(FailedPrecondition() << "a packet cannot be at " << packet.Timestamp());
  } else if (!port_->type->Accepts(packet.GetTypeId())) {
    Fail(InvalidArgument() << "declared as " << port_->type->DebugTypeName()
                           << ", but the packet holds " << packet.DebugTypeName());
  } else {
    bound_ = packet.Timestamp().NextAllowedInStream();
    is_unusual_ |= packet.Timestamp().IsSpecialValue();
    if (port_->is_read) packets_.push_back(std::move(packet));
  }
}

bool OutputStream::CheckInOpen(const char* method) {
  if (context_->InputTimestamp() == Timestamp::Unstarted()) return true;
  Fail(FailedPrecondition() << method << " may only be called in Open");
  return false;
}

void OutputStream::Fail(const absl::Status& status) {
  context_->Fail(StatusBuilder(status) << "output stream \"" << Name() << "\"");
}

void OutputSidePacket::Set(const Packet& packet) {
  const auto fail = [this](const absl::Status& status) {
    context_->Fail(StatusBuilder(status) << "output side packet \"" << *name_ << "\"");
  };
  if (!packet_.IsEmpty()) return fail(AlreadyExists() << "it is already set");
  if (packet.IsEmpty()) return fail(InvalidArgument() << "it cannot be empty");
  if (packet.Timestamp() != Timestamp::Unset()) {
    return fail(InvalidArgument() << "it cannot have a timestamp");
  }
  if (!type_->Accepts(packet.GetTypeId())) {
    return fail(InvalidArgument() << "declared as " << type_->DebugTypeName()
                                  << ", but the packet holds " << packet.DebugTypeName());
  }
  packet_ = packet;
  context_->needs_attention_ = true;
}

}  // namespace weft
