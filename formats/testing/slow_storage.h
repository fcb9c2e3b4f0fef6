// For tests of what happens while a download is under way.

#ifndef WEFT_FORMATS_TESTING_SLOW_STORAGE_H_
#define WEFT_FORMATS_TESTING_SLOW_STORAGE_H_

#include <latch>
#include <memory>

#include "weft/formats/storage.h"

namespace weft {

// A device whose downloads arrive, with an error, only when it is told.
class SlowStorage final : public Storage {
 public:
  using Made = absl::StatusOr<std::shared_ptr<Allocation>>;

  std::string_view name() const override { return "SLOW"; }
  Made Allocate(const TensorSpec&, const Layout&) override {
    return std::make_shared<Allocation>();
  }
  Made Upload(const TensorSpec& spec, const HostAllocation&, const Layout& layout) override {
    return Allocate(spec, layout);
  }
  Made Copy(const TensorSpec& spec, const Replica&, const Layout& layout) override {
    return Allocate(spec, layout);
  }
  absl::StatusOr<std::shared_ptr<HostAllocation>> Download(const TensorSpec&,
                                                           const Replica&) override {
    return arrival;
  }

  struct Arrival final : HostAllocation {
    absl::Status BeginAccess(Access) override {
      awaited.count_down();
      allowed.wait();
      return absl::DataLossError("the device was lost");
    }
    std::byte* data() const override { return nullptr; }

    std::latch awaited{1};
    std::latch allowed{1};
  };
  const std::shared_ptr<Arrival> arrival = std::make_shared<Arrival>();
};

}  // namespace weft

#endif  // WEFT_FORMATS_TESTING_SLOW_STORAGE_H_
