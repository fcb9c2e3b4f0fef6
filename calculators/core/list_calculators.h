// Calculators that cut and join lists: a std::vector, or a message that is a list of others.
//
// Each is written once, against ListType. Only that small table is compiled for every type.

#ifndef WEFT_CALCULATORS_CORE_LIST_CALCULATORS_H_
#define WEFT_CALCULATORS_CORE_LIST_CALCULATORS_H_

#include <span>
#include <vector>

#include "weft/framework/calculator.h"
#include "weft/framework/declaration.h"

namespace weft::internal {

// The items from `begin` up to `end` of the list in `packet`, or else the one bare item in it.
struct ListPiece {
  const Packet* packet;
  int64_t begin;
  int64_t end;
};

struct ListType {
  TypeId list;
  TypeId item;
  int64_t (*size)(const Packet& list);
  Packet (*copy_item)(const Packet& list, int64_t index);
  Packet (*join)(std::span<const ListPiece> pieces);
};

// Each class below implements one family of calculators. `type` must live for ever.

class SplitList : public CalculatorBase {
 public:
  static Declaration DeclarationFor(const ListType& type);
  static absl::Status UpdateContract(CalculatorContract* cc, const ListType& type);
  explicit SplitList(const ListType& type) : type_(type) {}
  absl::Status Open(CalculatorContext* cc) override;
  absl::Status Process(CalculatorContext* cc) override;

 private:
  const ListType& type_;
  std::vector<ListPiece> pieces_;
  int64_t least_size_ = 0;
  bool combines_ = false;
  bool sends_items_ = false;
};

class ConcatenateLists : public CalculatorBase {
 public:
  static Declaration DeclarationFor(const ListType& type);
  static absl::Status UpdateContract(CalculatorContract* cc, const ListType& type);
  explicit ConcatenateLists(const ListType& type) : type_(type) {}
  absl::Status Open(CalculatorContext* cc) override;
  absl::Status Process(CalculatorContext* cc) override;

 private:
  const ListType& type_;
  size_t least_inputs_ = 1;
};

class ClipList : public CalculatorBase {
 public:
  static Declaration DeclarationFor(const ListType& type);
  static absl::Status UpdateContract(CalculatorContract* cc, const ListType& type);
  explicit ClipList(const ListType& type) : type_(type) {}
  absl::Status Open(CalculatorContext* cc) override;
  absl::Status Process(CalculatorContext* cc) override;

 private:
  const ListType& type_;
  int max_size_ = 0;
};

class ListHasMinSize : public CalculatorBase {
 public:
  static Declaration DeclarationFor(const ListType& type);
  static absl::Status UpdateContract(CalculatorContract* cc, const ListType& type);
  explicit ListHasMinSize(const ListType& type) : type_(type) {}
  absl::Status Open(CalculatorContext* cc) override;
  absl::Status Process(CalculatorContext* cc) override;

 private:
  const ListType& type_;
  int min_size_ = 0;
};

// A family's calculator for one type.
template <typename Family, const ListType& kType>
class ListCalculator final : public Family {
 public:
  static Declaration GetDeclaration() { return Family::DeclarationFor(kType); }
  static absl::Status GetContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(GetDeclaration().ApplyTo(cc));
    return Family::UpdateContract(cc, kType);
  }
  ListCalculator() : Family(kType) {}
};

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_CORE_LIST_CALCULATORS_H_
