// The identity of a payload type.

#ifndef WEFT_FRAMEWORK_TYPE_ID_H_
#define WEFT_FRAMEWORK_TYPE_ID_H_

#include <string>
#include <type_traits>
#include <typeinfo>

namespace google::protobuf {
class MessageLite;
}

namespace weft {

class TypeId {
 public:
  // The type of an empty packet.
  constexpr TypeId() = default;

  template <typename T>
  static constexpr TypeId Of() {
    return TypeId(&kInfo<std::remove_cv_t<T>>);
  }

  // As written in C++, such as "std::vector<float>".
  std::string name() const;

  // Shared libraries may each hold their own Info for one type.
  friend bool operator==(TypeId a, TypeId b) {
    return a.info_ == b.info_ || *a.info_->type == *b.info_->type;
  }

 private:
  friend class Packet;
  using Message = google::protobuf::MessageLite;

  struct Info {
    const std::type_info* type;
    const Message* (*as_message)(const void* payload);
  };

  template <typename T>
  static const Message* AsMessage([[maybe_unused]] const void* payload) {
    if constexpr (std::is_class_v<T> && std::is_convertible_v<const T*, const Message*>) {
      return static_cast<const T*>(payload);
    } else {
      return nullptr;
    }
  }

  template <typename T>
  static constexpr Info kInfo{&typeid(T), &AsMessage<T>};

  constexpr explicit TypeId(const Info* info) : info_(info) {}

  const Info* info_ = &kInfo<void>;
};

template <typename T>
inline constexpr TypeId kTypeId = TypeId::Of<T>();

}  // namespace weft

#endif  // WEFT_FRAMEWORK_TYPE_ID_H_
