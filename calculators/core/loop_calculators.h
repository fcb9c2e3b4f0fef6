// Runs part of a graph once for each item of a collection. For a type of your own:
//
//   using BeginLoopCatCalculator = weft::BeginLoopCalculator<std::vector<Cat>>;
//   using EndLoopCatCalculator = weft::EndLoopCalculator<std::vector<Cat>>;
//   WEFT_REGISTER_CALCULATOR(BeginLoopCatCalculator);
//   WEFT_REGISTER_CALCULATOR(EndLoopCatCalculator);
//
// Items that cannot be copied are moved, so nothing else may hold their packets.

#ifndef WEFT_CALCULATORS_CORE_LOOP_CALCULATORS_H_
#define WEFT_CALCULATORS_CORE_LOOP_CALCULATORS_H_

#include <type_traits>
#include <utility>

#include "weft/framework/node.h"

namespace weft {
namespace internal {

// Calls `use` with the T in `packet`: as an rvalue where moving its Items pays, or is the only way.
template <typename T, typename Item, typename Use>
absl::Status UsePayload(Packet& packet, Use use) {
  if constexpr (std::is_trivially_copyable_v<Item>) {
    use(packet.Get<T>());
  } else if constexpr (std::is_copy_constructible_v<Item>) {
    WEFT_ASSIGN_OR_RETURN(const auto payload, packet.ConsumeOrCopy<T>());
    use(std::move(*payload));
  } else {
    WEFT_ASSIGN_OR_RETURN(const auto payload, packet.Consume<T>());
    use(std::move(*payload));
  }
  return absl::OkStatus();
}

// The parts of the two templates that are the same for every type.

class BeginLoop : public CalculatorBase {
 public:
  absl::Status Process(CalculatorContext* cc) final;

 protected:
  static Declaration DeclarationFor(TypeId iterable, TypeId item);
  // The whole contract, which includes that declaration.
  static absl::Status Declare(CalculatorContract* cc, TypeId iterable, TypeId item);
  // Gives the item's timestamp.
  Timestamp SendItem(CalculatorContext* cc, Packet item);

 private:
  virtual absl::Status SendItems(CalculatorContext* cc, Packet iterable) = 0;

  Timestamp clock_{0};  // The next item's timestamp.
};

class EndLoop : public CalculatorBase {
 public:
  absl::Status Process(CalculatorContext* cc) final;

 protected:
  static Declaration DeclarationFor(TypeId iterable, TypeId item);
  // The whole contract, which includes that declaration.
  static absl::Status Declare(CalculatorContract* cc, TypeId iterable, TypeId item);

 private:
  virtual absl::Status Collect(Packet item) = 0;
  // An empty packet if there are none.
  virtual Packet TakeCollected() = 0;
};

}  // namespace internal

// Starts a loop. `weft describe BeginLoopFloatCalculator` explains the ports.
template <typename Iterable>
class BeginLoopCalculator : public internal::BeginLoop {
 public:
  static internal::Declaration GetDeclaration() {
    return DeclarationFor(kTypeId<Iterable>, kTypeId<Item>);
  }
  static absl::Status GetContract(CalculatorContract* cc) {
    return Declare(cc, kTypeId<Iterable>, kTypeId<Item>);
  }

 private:
  using Item = typename Iterable::value_type;

  absl::Status SendItems(CalculatorContext* cc, Packet iterable) override {
    return internal::UsePayload<Iterable, Item>(iterable, [this, cc](auto&& items) {
      // NOLINTNEXTLINE(bugprone-move-forwarding-reference): the items are const unless owned.
      for (auto&& item : items) SendItem(cc, MakePacket<Item>(std::move(item)));
    });
  }
};

// Ends a loop. `weft describe EndLoopFloatCalculator` explains the ports.
template <typename Iterable>
class EndLoopCalculator : public internal::EndLoop {
 public:
  static internal::Declaration GetDeclaration() {
    return DeclarationFor(kTypeId<Iterable>, kTypeId<Item>);
  }
  static absl::Status GetContract(CalculatorContract* cc) {
    return Declare(cc, kTypeId<Iterable>, kTypeId<Item>);
  }

 private:
  using Item = typename Iterable::value_type;

  absl::Status Collect(Packet item) override {
    return internal::UsePayload<Item, Item>(
        item, [this](auto&& value) { items_.push_back(std::forward<decltype(value)>(value)); });
  }
  Packet TakeCollected() override {
    return items_.empty() ? Packet() : MakePacket<Iterable>(std::exchange(items_, {}));
  }

  Iterable items_;
};

}  // namespace weft

#endif  // WEFT_CALCULATORS_CORE_LOOP_CALCULATORS_H_
