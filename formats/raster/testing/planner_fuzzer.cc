// Reads any bytes as inputs and ops. The planner must refuse them or give a plan that stays in
// bounds, with one result whether it fuses or not. Run it with `./dev fuzz planner`.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "weft/formats/memory/cpu_executor.h"
#include "weft/formats/raster/planner.h"
#include "weft/formats/raster/testing/random_case.h"

namespace weft::internal::raster {
namespace {

constexpr int64_t kMostRun = 1 << 14;  // Elements. Larger tensors are only planned.

class Reader {
 public:
  explicit Reader(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  bool empty() const { return bytes_.empty(); }

  Operand NextOperand(ElementType type) {
    const absl::StatusOr<Shape> shape = Shape::Create(List());
    return {type, shape.value_or(Shape{2, 3, 4})};
  }

  ElementType Type() {
    return static_cast<ElementType>(1 + Byte() % static_cast<int>(ElementType::kUInt64));
  }

  Op NextOp() {
    switch (Byte() % 13) {
      case 0:
        return Transpose{List()};
      case 1:
        return Reshape{List()};
      case 2:
        return Expand{List()};
      case 3:
        return Slice{List(), List(), List(), List()};
      case 4:
        return Flip{List()};
      case 5:
        return Concat{Number()};
      case 6:
        return Pad{List(), static_cast<Pad::Mode>(Byte() % 3), Number() / 2.0};
      case 7:
        return Tile{List()};
      case 8:
        return SpaceToDepth{Number(), static_cast<DepthOrder>(Byte() % 2)};
      case 9:
        return DepthToSpace{Number(), static_cast<DepthOrder>(Byte() % 2)};
      case 10:
        return NextRearrange();
      case 11:
        return Cast{Type(), Floats(), Floats(), Number(), Byte() % 2 == 1};
      default:
        return NextRegions();
    }
  }

  int Byte() {
    if (empty()) return 0;
    const int byte = bytes_.front();
    bytes_ = bytes_.subspan(1);
    return byte;
  }

 private:
  // Mostly small, and otherwise near a power of two.
  int64_t Number() {
    const int byte = Byte();
    if (byte < 192) return byte % 12;
    if (byte < 224) return 192 - byte;
    const uint64_t near = (uint64_t{1} << Byte() % 64) + byte % 3 - 1;
    return static_cast<int64_t>(byte % 2 == 0 ? near : 0 - near);
  }

  std::vector<int64_t> List() {
    std::vector<int64_t> list(Byte() % 18);
    for (int64_t& number : list) number = Number();
    return list;
  }

  std::vector<float> Floats() {
    const std::vector<int64_t> list = List();
    return {list.begin(), list.end()};
  }

  // Mostly the notation's own words, and otherwise any byte.
  std::string Text() {
    constexpr const char* kWords[] = {"a ", "b ", "c ", "d ", "e ", "(", ")", "->", "... ", "1 "};
    std::string text;
    for (int byte = Byte(); byte != 0; byte = Byte()) {
      text += byte < 200 ? kWords[byte % 10] : std::string(1, static_cast<char>(Byte()));
    }
    return text;
  }

  Rearrange NextRearrange() {
    Rearrange op{Text()};
    for (int count = Byte() % 4; count > 0; --count) {
      op.axes.push_back({std::string(1, static_cast<char>('a' + Byte() % 5)), Number()});
    }
    return op;
  }

  Regions NextRegions() {
    Regions op{List(), Number() / 2.0};
    for (int count = Byte() % 6; count > 0; --count) {
      op.regions.push_back({Number(), List(), {Number(), List()}, {Number(), List()}});
    }
    return op;
  }

  std::span<const uint8_t> bytes_;
};

void Fuzz(Reader reader) {
  const ElementType type = reader.Type();
  std::vector<Operand> operands(1 + reader.Byte() % 2);
  for (Operand& operand : operands) operand = reader.NextOperand(type);
  std::vector<Op> ops;
  while (!reader.empty() && ops.size() < 4) ops.push_back(reader.NextOp());

  const absl::StatusOr<Plan> fused = MakePlan(ops, operands);
  const absl::StatusOr<Plan> unfused = MakePlan(ops, operands, Fusion::kOff);
  if (fused.status() != unfused.status()) std::abort();
  const auto is_large = [](const auto& each) { return each.shape.num_elements() > kMostRun; };
  if (!fused.ok() || std::ranges::any_of(operands, is_large) ||
      std::ranges::any_of(unfused->passes, is_large))
    return;

  std::vector<Tensor> inputs;
  inputs.reserve(operands.size());
  for (const Operand& operand : operands)
    inputs.push_back(RandomTensor(type, operand.shape, inputs.size()));
  const std::string difference = Difference(RunOnCpu(*fused, inputs).value(),
                                            RunOnCpu(*unfused, inputs, /*shares=*/3).value());
  if (difference.empty()) return;
  std::cerr << RandomCase{ops, inputs}.ToString() << '\n' << difference << '\n';
  std::abort();
}

}  // namespace
}  // namespace weft::internal::raster

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  weft::internal::raster::Fuzz(weft::internal::raster::Reader({data, size}));
  return 0;
}
