#include "weft/gpu/driver/device_choice.h"

#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "weft/framework/status.h"

namespace weft::internal {
namespace {

// Opening a device is slow, so this stops at the first that is wanted.
OpenedDrivers OpenUntil(std::span<const DriverCandidate> candidates,
                        absl::FunctionRef<bool(const DeviceInfo&)> wanted) {
  OpenedDrivers drivers;
  for (const DriverCandidate& candidate : candidates) {
    if (candidate.last_resort && !drivers.opened.empty()) continue;
    absl::StatusOr<std::unique_ptr<Driver>> driver = candidate.open();
    if (!driver.ok()) {
      drivers.failures.push_back(absl::StrCat(candidate.label, ": ", driver.status().message()));
      continue;
    }
    drivers.opened.push_back(*std::move(driver));
    if (wanted(drivers.opened.back()->info())) break;
  }
  return drivers;
}

}  // namespace

OpenedDrivers OpenAll(std::span<const DriverCandidate> candidates) {
  return OpenUntil(candidates, [](const DeviceInfo&) { return false; });
}

absl::StatusOr<std::unique_ptr<Driver>> OpenOne(GpuApi api,
                                                std::span<const DriverCandidate> candidates,
                                                std::optional<int> index) {
  const auto wanted = [index](const DeviceInfo& device) {
    return index.has_value() ? device.index == *index : !device.software;
  };
  OpenedDrivers drivers = OpenUntil(candidates, wanted);
  if (!drivers.opened.empty()) {
    if (wanted(drivers.opened.back()->info())) return std::move(drivers.opened.back());
    if (!index.has_value()) return std::move(drivers.opened.front());
  }

  StatusBuilder error = drivers.opened.empty() ? Unavailable() : NotFound();
  error << "there is no usable " << api << " device";
  if (index.has_value()) error << " " << *index;
  for (const auto& driver : drivers.opened) error << "; found " << driver->info();
  for (const std::string& failure : drivers.failures) error << "; " << failure;
  return error;
}

}  // namespace weft::internal
