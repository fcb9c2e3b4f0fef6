#include "weft/gpu/driver/survey.h"

#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "weft/framework/status.h"

namespace weft::internal {
namespace {

// Opening a device is slow, so this stops at the first that is wanted.
Survey OpenUntil(std::span<const DriverCandidate> candidates,
                 absl::FunctionRef<bool(const DeviceInfo&)> wanted) {
  Survey survey;
  for (const DriverCandidate& candidate : candidates) {
    if (candidate.last_resort && !survey.opened.empty()) continue;
    absl::StatusOr<std::unique_ptr<Driver>> driver = candidate.open();
    if (!driver.ok()) {
      survey.failures.push_back(absl::StrCat(candidate.label, ": ", driver.status().message()));
      continue;
    }
    survey.opened.push_back(*std::move(driver));
    if (wanted(survey.opened.back()->info())) break;
  }
  return survey;
}

}  // namespace

Survey OpenAll(std::span<const DriverCandidate> candidates) {
  return OpenUntil(candidates, [](const DeviceInfo&) { return false; });
}

absl::StatusOr<std::unique_ptr<Driver>> OpenOne(GpuApi api,
                                                std::span<const DriverCandidate> candidates,
                                                std::optional<int> index) {
  const auto wanted = [index](const DeviceInfo& device) {
    return index.has_value() ? device.index == *index : !device.software;
  };
  Survey survey = OpenUntil(candidates, wanted);
  if (!survey.opened.empty()) {
    if (wanted(survey.opened.back()->info())) return std::move(survey.opened.back());
    if (!index.has_value()) return std::move(survey.opened.front());
  }

  StatusBuilder error = survey.opened.empty() ? Unavailable() : NotFound();
  error << "there is no usable " << api << " device";
  if (index.has_value()) error << " " << *index;
  for (const auto& driver : survey.opened) error << "; found " << driver->info();
  for (const std::string& failure : survey.failures) error << "; " << failure;
  return error;
}

}  // namespace weft::internal
