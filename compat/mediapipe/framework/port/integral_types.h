// The integer names of older sources.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_INTEGRAL_TYPES_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_INTEGRAL_TYPES_H_

#include <cstdint>

using int8 = int8_t;
using int16 = int16_t;
using int32 = int32_t;
using int64 = int64_t;
using uint8 = uint8_t;
using uint16 = uint16_t;
using uint32 = uint32_t;
using uint64 = uint64_t;

inline constexpr int8 kint8min = INT8_MIN, kint8max = INT8_MAX;
inline constexpr int16 kint16min = INT16_MIN, kint16max = INT16_MAX;
inline constexpr int32 kint32min = INT32_MIN, kint32max = INT32_MAX;
inline constexpr int64 kint64min = INT64_MIN, kint64max = INT64_MAX;
inline constexpr uint8 kuint8max = UINT8_MAX;
inline constexpr uint16 kuint16max = UINT16_MAX;
inline constexpr uint32 kuint32max = UINT32_MAX;
inline constexpr uint64 kuint64max = UINT64_MAX;

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_INTEGRAL_TYPES_H_
