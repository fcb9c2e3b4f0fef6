// The standards' colour matrices, which reading YUV and writing it share.

#ifndef WEFT_FORMATS_MEMORY_LUMA_SHARES_H_
#define WEFT_FORMATS_MEMORY_LUMA_SHARES_H_

namespace weft::internal {

// The shares of red and blue in luma, which define a colour matrix.
struct LumaShares {
  double red, blue;
};
inline constexpr LumaShares kBt601Shares = {0.299, 0.114}, kBt709Shares = {0.2126, 0.0722};

}  // namespace weft::internal

#endif  // WEFT_FORMATS_MEMORY_LUMA_SHARES_H_
