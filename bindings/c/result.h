// A task's results, in the C API's plain structs.

#ifndef WEFT_BINDINGS_C_RESULT_H_
#define WEFT_BINDINGS_C_RESULT_H_

#include <map>
#include <memory>
#include <string>

#include "weft/framework/packet.h"

namespace weft::internal {
class ResultLists;
}

struct weft_result {
  explicit weft_result(std::map<std::string, weft::Packet> packets);

  std::shared_ptr<const weft::internal::ResultLists> lists;
};

#endif  // WEFT_BINDINGS_C_RESULT_H_
