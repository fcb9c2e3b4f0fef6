#include "weft/formats/raster/shuffle_kernels.h"

#include <algorithm>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/raster/shuffle_kernels.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace weft::internal::raster::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Every instruction set can pick among 16 bytes.
struct NarrowVectors {
  static constexpr hn::Full128<uint8_t> kTag = {};
  static constexpr bool kHasMasks = false;
  using Vector = hn::Vec128<uint8_t>;

  static HWY_INLINE Vector Load(const std::byte* from, int /*size*/) {
    return hn::LoadU(kTag, reinterpret_cast<const uint8_t*>(from));
  }
  static HWY_INLINE Vector Add(Vector made, Vector window, Vector picks) {
    return hn::Or(made, hn::TableLookupBytesOr0(window, picks));
  }
  static HWY_INLINE void Store(Vector made, int /*size*/, std::byte* to) {
    hn::StoreU(made, kTag, reinterpret_cast<uint8_t*>(to));
  }
};

#if HWY_TARGET == HWY_AVX3_DL
// AVX-512 can pick among 64, for which Highway 1.0 has no op.
struct WidestVectors {
  static constexpr hn::Full512<uint8_t> kTag = {};
  static constexpr bool kHasMasks = true;
  using Vector = hn::Vec512<uint8_t>;

  static HWY_INLINE __mmask64 First(int size) { return ~uint64_t{0} >> (64 - size); }
  static HWY_INLINE Vector Load(const std::byte* from, int size) {
    return {_mm512_maskz_loadu_epi8(First(size), from)};
  }
  static HWY_INLINE Vector Add(Vector made, Vector window, Vector picks) {
    const __mmask64 is_used = ~_mm512_movepi8_mask(picks.raw);
    return {_mm512_mask_permutexvar_epi8(made.raw, is_used, picks.raw, window.raw)};
  }
  static HWY_INLINE void Store(Vector made, int size, std::byte* to) {
    _mm512_mask_storeu_epi8(to, First(size), made.raw);
  }
};
#else
using WidestVectors = NarrowVectors;
#endif

// A recipe in registers, at one place after another. Simple windows share their offset and need no
// mask, so more of them fit.
template <typename Vectors, int kWindows, bool kIsSimple>
class Follower {
 public:
  using Vector = typename Vectors::Vector;

  HWY_INLINE Follower(const VectorRecipe& recipe, const ShufflePlace& first,
                      const ShuffleSteps& step, const ShuffleSteps& ahead)
      : fill_(hn::LoadU(Vectors::kTag, recipe.fill.data())) {
#pragma GCC unroll 8
    for (int k = 0; k < kWindows; ++k) {
      const VectorRecipe::Window& window = recipe.windows[k];
      const int stream = kIsSimple ? 0 : window.stream;
      picks_[k] = hn::LoadU(Vectors::kTag, window.picks.data());
      from_[k] = first.src[stream] + window.src;
      sizes_[k] = kIsSimple ? hn::MaxLanes(Vectors::kTag) : window.size;
      walks_[k % kWalks] = {stream, step.src[stream], ahead.src[stream]};
    }
  }

  HWY_INLINE void GoTo(const auto& offset_in) {
#pragma GCC unroll 8
    for (Walk& walk : walks_) walk.at = offset_in(walk.stream);
  }

  // Makes the vector, and goes on by a step.
  HWY_INLINE Vector Next() {
    Vector made = fill_;
#pragma GCC unroll 8
    for (int k = 0; k < kWindows; ++k) {
      const std::byte* const window = from_[k] + walks_[k % kWalks].at;
      __builtin_prefetch(window + walks_[k % kWalks].ahead);
      made = Vectors::Add(made, Vectors::Load(window, sizes_[k]), picks_[k]);
    }
#pragma GCC unroll 8
    for (Walk& walk : walks_) walk.at += walk.step;
    return made;
  }

 private:
  static constexpr int kSlots = std::max(kWindows, 1), kWalks = kIsSimple ? 1 : kSlots;

  struct Walk {
    int stream = 0;
    int64_t step = 0, ahead = 0, at = 0;
  };

  Vector fill_, picks_[kSlots];
  const std::byte* from_[kSlots];
  int sizes_[kSlots];
  Walk walks_[kWalks];
};

template <typename Vectors, int kWindows, bool kIsSimple>
HWY_FLATTEN void Shuffle(const VectorRecipe& recipe, const ShuffleTile& tile,
                         const ShufflePlace& first, const ShuffleSteps& ahead) {
  const auto& [outer, inner] = tile;
  Follower<Vectors, kWindows, kIsSimple> follower(recipe, first, inner.to_next, ahead);
  const int size = recipe.size;
  const int64_t count = inner.count, pitch = inner.to_next.dst, dst_ahead = ahead.dst;
  const auto store = [=](typename Vectors::Vector made, std::byte* to) HWY_ATTR {
    __builtin_prefetch(to + dst_ahead);
    Vectors::Store(made, size, to);
  };
  for (int64_t i = 0; i < outer.count; ++i) {
    const bool is_last = i + 1 == outer.count;
    const ShuffleSteps& step = is_last ? outer.to_last : outer.to_next;
    const int64_t steps = is_last ? 1 : i;
    std::byte* const line = first.dst + recipe.dst + steps * step.dst;
    // Each store comes after the next loads. A load would wait for an earlier store to the same
    // place in any page, as happens all the time if the source and the output advance alike.
    follower.GoTo([&](int s) { return steps * step.src[s] + inner.to_last.src[s]; });
    auto made = follower.Next();
    std::byte *to = line + inner.to_last.dst, *then = line;
    follower.GoTo([&](int s) { return steps * step.src[s]; });
#pragma GCC unroll 2
    for (int64_t j = 1; j < count; ++j, then += pitch) {
      const auto following = follower.Next();
      store(made, to);
      made = following;
      to = then;
    }
    store(made, to);
  }
}

template <typename Vectors, int... kWindows>
const ShuffleKernels* KernelsOf(std::integer_sequence<int, kWindows...>) {
  static constexpr ShuffleKernels kKernels = {.width = hn::MaxLanes(Vectors::kTag),
                                              .has_masks = Vectors::kHasMasks,
                                              .simple = {Shuffle<Vectors, kWindows, true>...},
                                              .general = {Shuffle<Vectors, kWindows, false>...}};
  return &kKernels;
}

}  // namespace

const ShuffleKernels* ListShuffles(bool is_widest) {
  constexpr std::make_integer_sequence<int, VectorRecipe::kMaxWindows + 1> kCounts;
  return is_widest ? KernelsOf<WidestVectors>(kCounts) : KernelsOf<NarrowVectors>(kCounts);
}

}  // namespace weft::internal::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::internal::raster {

HWY_EXPORT(ListShuffles);

const ShuffleKernels& ShuffleKernels::Narrow() {
  return *HWY_DYNAMIC_DISPATCH(ListShuffles)(/*is_widest=*/false);
}

const ShuffleKernels& ShuffleKernels::Widest() {
  return *HWY_DYNAMIC_DISPATCH(ListShuffles)(/*is_widest=*/true);
}

}  // namespace weft::internal::raster
#endif  // HWY_ONCE
