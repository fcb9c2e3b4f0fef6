// A packet's payload as members of a JSON object: `"int": 3`.

#ifndef WEFT_MEDIA_TABLES_JSON_PAYLOAD_H_
#define WEFT_MEDIA_TABLES_JSON_PAYLOAD_H_

#include <cstdint>
#include <string>

#include "nlohmann/json_fwd.hpp"
#include "weft/framework/packet.h"
#include "weft/framework/status.h"

namespace weft::internal {

// `members` has one payload key, with "type" beside "proto" or "protos", and nothing else.
absl::StatusOr<Packet> PayloadFromJson(const nlohmann::json& members);

// The members as text, without braces.
absl::StatusOr<std::string> PayloadToJson(const Packet& packet);

// Takes 1000.0 and 1e3 too, where a double holds them exactly.
absl::StatusOr<int64_t> IntegerFromJson(const nlohmann::json& value);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_TABLES_JSON_PAYLOAD_H_
