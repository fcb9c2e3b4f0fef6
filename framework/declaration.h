// What a calculator says of itself, once: its summary, ports, options and back ends. Its contract,
// `weft describe`, `--set` and the reference are all made from that. node.h shows how to write one.

#ifndef WEFT_FRAMEWORK_DECLARATION_H_
#define WEFT_FRAMEWORK_DECLARATION_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weft/framework/calculator_contract.h"

namespace weft {

enum class BackEnds { kCpu, kGpu, kCpuAndGpu };

// As a port's tag, it stands for every tag that the calculator does not name.
inline constexpr char kAnyTag[] = "*";

namespace internal {

enum class PortKind { kInput, kOutput, kSideInput, kSideOutput };
enum class Arity { kOne, kOptional, kMultiple };

struct Declaration {
  struct PortName {
    PortKind kind;
    const char* tag;
  };

  struct Port {
    void AddTo(Declaration& declaration) const { declaration.ports.push_back(*this); }

    PortKind kind;
    Arity arity;
    const char* tag;
    const char* meaning;
    std::vector<TypeId> types;  // If empty, the port takes any type.
    std::optional<PortName> same_type_as;
    bool excludes_stream = false;  // It is a side packet, in place of the stream with its tag.
  };

  struct Options {
    const google::protobuf::Message* defaults;
    std::vector<std::string> changeable;  // The fields that may change during a run.
    void (*allow_changes)(CalculatorContract*, std::vector<std::string>);
  };

  // From ports, and the other things that WEFT_NODE_CONTRACT takes.
  template <typename... Items>
  static Declaration Of(const Items&... items) {
    Declaration declaration;
    (items.AddTo(declaration), ...);
    return declaration;
  }

  absl::Status ApplyTo(CalculatorContract* cc) const;
  // Only a declaration with a summary is sure to list the options and the back ends.
  bool is_complete() const { return summary != nullptr; }

  const char* summary = nullptr;
  std::vector<Port> ports;
  std::vector<Options> options;
  BackEnds back_ends = BackEnds::kCpu;
  const char* input_stream_handler = nullptr;
  TimestampDiff timestamp_offset = 0;
};

}  // namespace internal

// The items below are listed in WEFT_NODE_CONTRACT, beside the ports.

// What the calculator does, in a sentence or a few. With a summary, the declaration is taken to be
// complete: a node is refused if it has options that are not declared, or a setting that is NaN.
struct Summary {
  constexpr explicit Summary(const char* text) : text(text) {}
  void AddTo(internal::Declaration& declaration) const { declaration.summary = text; }
  const char* text;
};

// The type of the calculator's options. CalculatorContract::AllowChanges explains `changeable`.
template <typename T>
struct ReadsOptions {
  explicit ReadsOptions(std::vector<std::string> changeable = {})
      : changeable(std::move(changeable)) {}
  void AddTo(internal::Declaration& declaration) const {
    const auto allow_changes = [](CalculatorContract* cc, std::vector<std::string> fields) {
      cc->AllowChanges<T>(std::move(fields));
    };
    declaration.options.push_back({&T::default_instance(), changeable, allow_changes});
  }
  std::vector<std::string> changeable;
};

// Where the calculator can do its work; by default, on the CPU. To use a GPU, it also asks for
// kGpuService in UpdateContract.
struct RunsOn {
  constexpr explicit RunsOn(BackEnds back_ends) : back_ends(back_ends) {}
  void AddTo(internal::Declaration& declaration) const { declaration.back_ends = back_ends; }
  BackEnds back_ends;
};

// See CalculatorContract::SetInputStreamHandler.
struct StreamHandler {
  constexpr explicit StreamHandler(const char* name) : name(name) {}
  void AddTo(internal::Declaration& declaration) const { declaration.input_stream_handler = name; }
  const char* name;
};

// See CalculatorContract::SetTimestampOffset. The default is Offset(0).
struct TimestampChange {
  static constexpr TimestampChange Offset(TimestampDiff offset) { return {offset}; }
  static constexpr TimestampChange Arbitrary() { return {TimestampDiff::Unset()}; }
  void AddTo(internal::Declaration& declaration) const { declaration.timestamp_offset = offset; }
  TimestampDiff offset;
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_DECLARATION_H_
