#include "weft/framework/type_id.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "absl/status/status.h"
#include "absl/strings/str_replace.h"

namespace weft {
namespace {

std::string Demangled(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), &std::free);
  return demangled ? demangled.get() : type.name();
}

// Removes each ", std::allocator<...>" argument, which nobody wrote.
void DropAllocators(std::string& name) {
  for (size_t start = 0; (start = name.find(", std::allocator<")) != std::string::npos;) {
    size_t end = name.find('<', start) + 1;
    for (int depth = 1; depth > 0; ++end) depth += (name[end] == '<') - (name[end] == '>');
    name.erase(start, end - start);
  }
}

}  // namespace

std::string TypeId::name() const {
  std::string name = Demangled(*info_->type);
  // The inline namespaces of libstdc++, libc++ and the NDK's libc++.
  absl::StrReplaceAll({{"::__cxx11::", "::"}, {"::__1::", "::"}, {"::__ndk1::", "::"}}, &name);
  // And Abseil's, which is named after its version.
  const std::string abseil = Demangled(typeid(absl::StatusCode));
  absl::StrReplaceAll({{abseil.substr(0, abseil.rfind("::") + 2), "absl::"}}, &name);
  DropAllocators(name);
  absl::StrReplaceAll({{" >", ">"}}, &name);
  absl::StrReplaceAll({{"std::basic_string<char, std::char_traits<char>>", "std::string"}}, &name);
  return name;
}

}  // namespace weft
