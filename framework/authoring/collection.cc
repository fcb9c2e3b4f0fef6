#include "weft/framework/collection.h"

#include "weft/framework/support/suggestion.h"

namespace weft::internal {

void ThrowNoSuchPort(const TagMap& ports, std::string_view tag, int index) {
  throw StatusError(NotFound() << "port \"" << PortLabel(tag, index) << "\" is not connected"
                               << (ports.HasTag(tag) ? "" : DidYouMean(tag, ports.GetTags())));
}

}  // namespace weft::internal
