// A GL context as a queue of commands.

#ifndef WEFT_GPU_DRIVER_GL_GL_QUEUE_H_
#define WEFT_GPU_DRIVER_GL_GL_QUEUE_H_

#include <memory>
#include <optional>

#include "weft/gpu/driver/gl/copier.h"
#include "weft/gpu/driver/gl/gl_fence.h"

namespace weft::internal {

class GlQueue final : public Queue {
 public:
  GlQueue(std::shared_ptr<EglContext> context, std::shared_ptr<GlSyncs> syncs,
          int64_t binding_bytes);
  // The application's context, which is current. It takes only waits, barriers and fences.
  explicit GlQueue(std::shared_ptr<GlSyncs> syncs);

  const std::shared_ptr<GlSyncs>& syncs() const { return timeline_.syncs(); }
  EGLDisplay display() const { return display_; }
  EGLContext handle() const { return handle_; }
  // Null for the application's.
  const std::shared_ptr<EglContext>& own() const { return own_; }

  absl::Status Run(absl::FunctionRef<absl::Status()> task) override;

  absl::Status Upload(const PinnedMemory& from, const Buffer& to, int64_t offset,
                      int64_t bytes) override;
  absl::Status Download(const Buffer& from, int64_t offset, const PinnedMemory& to,
                        int64_t bytes) override;
  absl::Status Exchange(const Transfer& up, const Transfer& down) override;
  absl::Status Copy(const Buffer& from, const Buffer& to, int64_t bytes) override;
  absl::Status CopyToTexture(const Buffer& from, int64_t offset, const Texture& to) override;
  absl::Status CopyFromTexture(const Texture& from, const Buffer& to, int64_t offset) override;
  absl::Status Dispatch(std::span<const Launch> launches) override;
  void Barrier() override;

 private:
  absl::Status Await(const Fence& fence) override;
  absl::StatusOr<FencePtr> InsertFence() override;
  absl::StatusOr<FencePtr> PromiseFence() override;
  bool AwaitSyncFile(const Descriptor& file) override;
  Descriptor InsertSyncFile() override;
  Copier& copier();

  const EGLDisplay display_;
  const EGLContext handle_;
  const std::shared_ptr<EglContext> own_;
  const int64_t binding_bytes_ = 0;
  GlTimeline timeline_;
  std::optional<Copier> copier_;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_GL_GL_QUEUE_H_
