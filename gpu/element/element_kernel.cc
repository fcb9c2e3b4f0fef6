#include "weft/gpu/element/element_kernel.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "weft/framework/status.h"

namespace weft::internal {
namespace {

class Names {
 public:
  absl::Status Add(const std::string& name) {
    const auto suits = [](unsigned char c) { return absl::ascii_isalnum(c) || c == '_'; };
    if (name.empty() || !absl::ascii_isalpha(name[0]) || !std::ranges::all_of(name, suits)) {
      return InvalidArgument() << '"' << name
                               << "\" is no name: one is a letter, and then letters, digits or _";
    }
    if (absl::StartsWithIgnoreCase(name, "weft_") || absl::StartsWithIgnoreCase(name, "gl_")) {
      return InvalidArgument() << "the name " << name << " is reserved";
    }
    if (!taken_.insert(name).second)
      return InvalidArgument() << "the name " << name << " is used twice";
    return absl::OkStatus();
  }

  absl::Status AddObject(const std::string& name) {
    WEFT_RETURN_IF_ERROR(Add(name));
    return Add(name + "_size");
  }

 private:
  std::set<std::string> taken_;
};

absl::Status CheckConstant(const ElementKernel::Constant& constant) {
  WEFT_RETURN_IF_ERROR(Shape::Create(constant.shape.dims).status());
  if (constant.values.empty() || constant.shape.num_elements() != std::ssize(constant.values)) {
    return InvalidArgument() << "shape " << constant.shape << " does not suit "
                             << constant.values.size() << " values";
  }
  return absl::OkStatus();
}

}  // namespace

int ElementKernel::FindInput(const std::string& name) const {
  const auto found = std::ranges::find(inputs, name, &Object::name);
  return found != inputs.end() ? static_cast<int>(found - inputs.begin()) : -1;
}

absl::Status ElementKernel::Check() const {
  if (outputs.empty()) return InvalidArgument() << "a kernel needs an output";
  if (absl::StripAsciiWhitespace(body).empty()) return InvalidArgument() << "the body is empty";
  if (std::ssize(index) > kMaxRank) {
    return InvalidArgument() << index.size() << " index names are past the limit of rank "
                             << kMaxRank;
  }
  Names names;
  Names output_names;
  for (const std::string& name : index) WEFT_RETURN_IF_ERROR(names.Add(name));
  for (const std::string& name : parameters) WEFT_RETURN_IF_ERROR(names.Add(name));
  for (const Object& input : inputs) WEFT_RETURN_IF_ERROR(names.AddObject(input.name));
  for (const Object& output : outputs) {
    const int input = FindInput(output.name);
    WEFT_RETURN_IF_ERROR((input < 0 ? names : output_names).AddObject(output.name));
    if (input >= 0 && inputs[input].values != output.values) {
      return InvalidArgument()
             << output.name
             << " must be integer or normalized as an output just as it is as an input";
    }
  }
  for (const Constant& constant : constants) {
    WEFT_RETURN_IF_ERROR(names.AddObject(constant.name));
    WEFT_RETURN_IF_ERROR(CheckConstant(constant)) << "constant " << constant.name;
  }
  return absl::OkStatus();
}

}  // namespace weft::internal
