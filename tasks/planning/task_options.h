// What all tasks' options have in common.

#ifndef WEFT_TASKS_PLANNING_TASK_OPTIONS_H_
#define WEFT_TASKS_PLANNING_TASK_OPTIONS_H_

#include <string>

#include "absl/status/status.h"

namespace google::protobuf {
class Message;
}

namespace weft::internal::task {

// As SetField, but it also knows the names that MediaPipe 0.10 has for some options.
absl::Status SetOption(google::protobuf::Message& options, const std::string& name,
                       const std::string& value);

// Checks each option against the limit that its name implies. For example, a "min_" option must be
// from 0 to 1, and a "num_" option at least 1.
absl::Status CheckOptions(const google::protobuf::Message& options);

}  // namespace weft::internal::task

#endif  // WEFT_TASKS_PLANNING_TASK_OPTIONS_H_
