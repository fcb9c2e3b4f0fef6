// Objects that all of a graph's calculators share, such as a GPU context.
//
//   inline constexpr GraphService<Cache> kCache{"cache", kAllowDefaultInitialization};
//   cc->UseService(kCache);                           // In GetContract.
//   Cache& cache = cc->Service(kCache).GetObject();   // In Open, Process or Close.
//   graph.SetServiceObject(kCache, cache);            // To supply one's own.

#ifndef WEFT_FRAMEWORK_GRAPH_SERVICE_H_
#define WEFT_FRAMEWORK_GRAPH_SERVICE_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <type_traits>

#include "weft/framework/status.h"

namespace weft {

enum DefaultInitialization { kDisallowDefaultInitialization, kAllowDefaultInitialization };

template <typename T>
struct GraphService {
  constexpr explicit GraphService(const char* key,
                                  DefaultInitialization init = kDisallowDefaultInitialization)
      : key(key), default_initialization(init) {}

  const char* key;
  // If allowed, a graph that needs the service and was given no object makes one with
  // `T::Create()`, which returns absl::StatusOr<std::shared_ptr<T>>, or else with `T()`.
  DefaultInitialization default_initialization;
};

template <typename T>
class ServiceBinding {
 public:
  ServiceBinding(const char* key, T* object) : key_(key), object_(object) {}

  bool IsAvailable() const { return object_ != nullptr; }
  // Throws StatusError unless IsAvailable().
  T& GetObject() const {
    if (object_ == nullptr) {
      throw StatusError(Unavailable() << "the graph has no service \"" << key_ << "\"");
    }
    return *object_;
  }

 private:
  const char* key_;
  T* object_;
};

namespace internal {

using ServiceObjects = std::map<std::string, std::shared_ptr<void>, std::less<>>;

template <typename T>
ServiceBinding<T> Bind(const GraphService<T>& service, const ServiceObjects& objects) {
  const auto found = objects.find(std::string_view(service.key));
  return {service.key, found == objects.end() ? nullptr : static_cast<T*>(found->second.get())};
}

template <typename T>
absl::StatusOr<std::shared_ptr<void>> CreateDefaultService() {
  if constexpr (requires { T::Create(); }) {
    WEFT_ASSIGN_OR_RETURN(std::shared_ptr<T> object, T::Create());
    return std::shared_ptr<void>(std::move(object));
  } else if constexpr (std::is_default_constructible_v<T>) {
    return std::shared_ptr<void>(std::make_shared<T>());
  } else {
    return Unimplemented() << "its type has neither Create() nor a default constructor";
  }
}

}  // namespace internal
}  // namespace weft

#endif  // WEFT_FRAMEWORK_GRAPH_SERVICE_H_
