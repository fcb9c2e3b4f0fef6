#ifndef WEFT_GPU_DRIVER_DESCRIPTOR_H_
#define WEFT_GPU_DRIVER_DESCRIPTOR_H_

#include <utility>

#include "absl/status/statusor.h"

namespace weft::internal {

// Owns a file descriptor, or none if the number is negative.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.Release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int Release() { return std::exchange(number_, -1); }
  absl::StatusOr<Descriptor> Duplicate() const;

 private:
  int number_;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_DESCRIPTOR_H_
