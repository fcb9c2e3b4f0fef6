// Keeps the application's signal handlers while an OpenCL driver starts.

#ifndef WEFT_GPU_DRIVER_CL_SIGNAL_GUARD_H_
#define WEFT_GPU_DRIVER_CL_SIGNAL_GUARD_H_

#include <array>
#include <csignal>

namespace weft::internal {

// PoCL and its LLVM take over a dozen signals, among them those that a Java VM runs on. This gives
// back the ones that the application handled or ignored. The driver keeps the rest, since PoCL
// survives a kernel's division by zero that way.
class SignalGuard {
 public:
  SignalGuard() {
    for (int signal = 1; signal < kSignals; ++signal) sigaction(signal, nullptr, &before_[signal]);
  }
  SignalGuard(const SignalGuard&) = delete;

  ~SignalGuard() {
    for (int signal = 1; signal < kSignals; ++signal) {
      struct sigaction now = {};
      sigaction(signal, nullptr, &now);
      const auto handler = before_[signal].sa_handler;
      if (handler != SIG_DFL && handler != now.sa_handler)
        sigaction(signal, &before_[signal], nullptr);
    }
  }

 private:
  static constexpr int kSignals = 32;  // The real-time ones are left alone.

  std::array<struct sigaction, kSignals> before_ = {};
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_CL_SIGNAL_GUARD_H_
