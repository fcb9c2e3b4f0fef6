// Tensors from Python's arrays, and as weft.Tensor.

#ifndef WEFT_BINDINGS_PYTHON_NATIVE_TENSORS_H_
#define WEFT_BINDINGS_PYTHON_NATIVE_TENSORS_H_

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "weft/bindings/python/native/objects.h"
#include "weft/formats/image.h"
#include "weft/formats/tensor.h"
#include "weft/framework/packet.h"

namespace weft::internal::python {

class Loan;

// The caller's arrays, lent to a graph for the length of one call. The caller may change them
// afterwards, so any that the graph still holds when this is destroyed move to memory of Weft's
// own. That helps only a holder that asks for the address again, and not one that has kept a view.
class Loans {
 public:
  Loans() = default;
  Loans(const Loans&) = delete;
  ~Loans();

  Tensor Lend(const Tensor& array);
  // An output that is one of the arrays becomes a view of it, and so is no longer a loan.
  void Settle(std::map<std::string, Packet>& outputs);
  // After Settle, whether anything else has an array.
  bool AreOutstanding() const;

 private:
  struct Entry {
    Tensor array;
    Tensor lent;
    std::weak_ptr<Loan> loan;
  };

  std::vector<Entry> entries_;
};

// How arrays enter a graph. They are lent if there are `loans`, unless they are bound for a GPU,
// whose upload may outlast the call. Otherwise they are copied. A weft.Tensor is always shared.
struct Intake {
  Loans* loans = nullptr;
  Placement destination = Placement::Host();
};

// Each is empty unless `object` is an array or a weft.Tensor. Two axes make a grey picture.
std::optional<Tensor> TensorFrom(PyObject* object, const Intake& intake);
std::optional<Image> ImageFrom(PyObject* object, const Intake& intake);

Ref TensorToPython(const Tensor& tensor);

}  // namespace weft::internal::python

#endif  // WEFT_BINDINGS_PYTHON_NATIVE_TENSORS_H_
