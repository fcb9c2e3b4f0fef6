#include "weft/gpu/driver/gl/gl_queue.h"

#include <algorithm>
#include <utility>

#include "weft/framework/status.h"
#include "weft/gpu/driver/gl/gl_import.h"

namespace weft::internal {
namespace {

// Below this, two plain copies take less time than a dispatch and its barrier.
constexpr int64_t kLeastExchange = int64_t{512} << 10;

// Everything here is unbound after use: a binding would keep memory that the pools have deleted.

absl::Status CopyBuffer(GLuint from, GLintptr from_offset, GLuint to, GLintptr to_offset,
                        int64_t bytes) {
  glBindBuffer(GL_COPY_READ_BUFFER, from);
  glBindBuffer(GL_COPY_WRITE_BUFFER, to);
  glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, from_offset, to_offset, bytes);
  glBindBuffer(GL_COPY_READ_BUFFER, 0);
  glBindBuffer(GL_COPY_WRITE_BUFFER, 0);
  return absl::OkStatus();
}

// Issues launches. It binds only the buffers that differ from those of the launch before.
class Launcher {
 public:
  ~Launcher() {
    for (GLuint point = 0; point < bound_.size(); ++point) {
      glBindBufferBase(GL_SHADER_STORAGE_BUFFER, point, 0);
    }
  }

  void Issue(const Launch& launch) {
    if (launch.waits) {
      glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
    }
    const auto& program = static_cast<const GlProgram&>(*launch.program);
    glUseProgram(program.name);
    GLuint point = 0;
    GLuint unit = 0;
    for (const Launch::Binding& binding : launch.bindings) {
      if (binding.texture != nullptr) {
        BindImage(unit++, binding.texture, binding.access);
      } else {
        Bind(point++, {NameOf(*binding.buffer), binding.offset, binding.bytes});
      }
    }
    // The generated shader takes the number of groups and then the parameters, as one array.
    GlProgram::Uniforms uniforms = {launch.groups};
    uniforms.insert(uniforms.end(), launch.parameters.begin(), launch.parameters.end());
    if (uniforms != program.uniforms) {
      glUniform1uiv(0, uniforms.size(), uniforms.data());
      program.uniforms = std::move(uniforms);
    }

    constexpr GLuint kMaxGroupsPerAxis = 65535;  // All that ES 3.1 promises.
    const GLuint rows = (launch.groups - 1) / kMaxGroupsPerAxis + 1;
    glDispatchCompute((launch.groups - 1) / rows + 1, rows, 1);
    while (unit > 0) BindImage(--unit, nullptr, Access::kRead);
  }

 private:
  struct Range {
    friend bool operator==(const Range&, const Range&) = default;

    GLuint buffer = 0;
    int64_t offset = 0;
    int64_t bytes = 0;
  };

  void Bind(GLuint point, const Range& range) {
    if (point == bound_.size()) bound_.emplace_back();
    if (std::exchange(bound_[point], range) == range) return;
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, point, range.buffer, range.offset, range.bytes);
  }

  absl::InlinedVector<Range, 8> bound_;
};

}  // namespace

GlQueue::GlQueue(std::shared_ptr<EglContext> context, std::shared_ptr<GlSyncs> syncs,
                 int64_t binding_bytes)
    : display_(context->display()),
      handle_(context->handle()),
      own_(std::move(context)),
      binding_bytes_(binding_bytes),
      timeline_(id(), std::move(syncs), own_) {}

GlQueue::GlQueue(std::shared_ptr<GlSyncs> syncs)
    : display_(eglGetCurrentDisplay()),
      handle_(eglGetCurrentContext()),
      timeline_(id(), std::move(syncs), nullptr) {}

absl::Status GlQueue::Run(absl::FunctionRef<absl::Status()> task) {
  if (own_ != nullptr) return own_->Run(task);
  if (eglGetCurrentContext() == handle_) return task();
  return FailedPrecondition() << "the application's GL context is not current on this thread";
}

absl::Status GlQueue::Upload(const PinnedMemory& from, const Buffer& to, int64_t offset,
                             int64_t bytes) {
  const auto& pinned = static_cast<const GlPinned&>(from);
  return CopyBuffer(pinned.name, pinned.offset(), NameOf(to), offset, bytes);
}

absl::Status GlQueue::Download(const Buffer& from, int64_t offset, const PinnedMemory& to,
                               int64_t bytes) {
  const auto& pinned = static_cast<const GlPinned&>(to);
  return CopyBuffer(NameOf(from), offset, pinned.name, pinned.offset(), bytes);
}

absl::Status GlQueue::Exchange(const Transfer& up, const Transfer& down) {
  const auto& source = static_cast<const GlPinned&>(up.host);
  const auto& target = static_cast<const GlPinned&>(down.host);
  const bool can_bind = source.offset() == 0 && target.offset() == 0 &&
                        std::max(up.bytes, down.bytes) <= binding_bytes_;
  if (!can_bind || std::min(up.bytes, down.bytes) < kLeastExchange) {
    return Queue::Exchange(up, down);
  }
  const Copier::Move moves[] = {{source.name, NameOf(up.device), up.bytes},
                                {NameOf(down.device), target.name, down.bytes}};
  WEFT_RETURN_IF_ERROR(copier().CopyAtOnce(moves));
  Barrier();
  for (const auto& [from, to, bytes] : moves) {
    const int64_t rest = bytes % Copier::kVectorBytes;
    if (rest > 0) WEFT_RETURN_IF_ERROR(CopyBuffer(from, bytes - rest, to, bytes - rest, rest));
  }
  return absl::OkStatus();
}

absl::Status GlQueue::Copy(const Buffer& from, const Buffer& to, int64_t bytes) {
  return copier().Copy(NameOf(from), NameOf(to), bytes);
}

absl::Status GlQueue::CopyToTexture(const Buffer& from, int64_t offset, const Texture& to) {
  return copier().Copy(static_cast<const GlTexture&>(to), Access::kWrite, NameOf(from), offset);
}

absl::Status GlQueue::CopyFromTexture(const Texture& from, const Buffer& to, int64_t offset) {
  return copier().Copy(static_cast<const GlTexture&>(from), Access::kRead, NameOf(to), offset);
}

absl::Status GlQueue::Dispatch(std::span<const Launch> launches) {
  Launcher launcher;
  // The device starts nothing before a flush, and each flush costs the host several launches. So a
  // long list is flushed ever more seldom, as the device gets more to do meanwhile.
  size_t next_flush = 2;
  for (size_t issued = 1; issued <= launches.size(); ++issued) {
    launcher.Issue(launches[issued - 1]);
    if (issued == next_flush && launches.size() >= issued + 4) {
      glFlush();
      next_flush *= 3;
    }
  }
  return absl::OkStatus();
}

// The next reader may be the application, by any means.
void GlQueue::Barrier() { glMemoryBarrier(GL_ALL_BARRIER_BITS); }

absl::Status GlQueue::Await(const Fence& fence) {
  return static_cast<const GlFence&>(fence).AwaitOnDevice();
}

absl::StatusOr<FencePtr> GlQueue::InsertFence() { return timeline_.Insert(); }

absl::StatusOr<FencePtr> GlQueue::PromiseFence() { return timeline_.Promise(); }

bool GlQueue::AwaitSyncFile(const Descriptor& file) { return AwaitNativeFence(file); }

Descriptor GlQueue::InsertSyncFile() { return InsertNativeFence(); }

Copier& GlQueue::copier() { return copier_ ? *copier_ : copier_.emplace(own_, binding_bytes_); }

}  // namespace weft::internal
