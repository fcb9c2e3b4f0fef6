// The operators that model formats have in common, built from a network's few operations. They keep
// channels as the last axis where they can, because GPU kernels work on four of those at a time.

#ifndef WEFT_MODELS_NETWORK_COMPOSITES_H_
#define WEFT_MODELS_NETWORK_COMPOSITES_H_

#include <optional>

#include "weft/models/network/draft.h"

namespace weft::internal::network {

// Shapes and layout. These also take integers.

Term ShapeOf(const Term& x);
// Without `axes`, or if there are none, without every axis of extent 1.
Term Squeezed(const Term& x, const Integers& axes);
// `axes` are places in the result.
Term Unsqueezed(const Term& x, const Integers& axes);
Term AxisMoved(const Term& x, int64_t from, int64_t to);
// As Python's x[begin:end:step].
Term Sliced(const Term& x, int64_t axis, int64_t begin, int64_t end, int64_t step = 1);
// As NumPy's take.
Term Taken(const Term& x, int64_t axis, const Term& indices);
Terms Split(const Term& x, int64_t axis, const Integers& extents);
Term Tiled(const Term& x, const Integers& repeats);
// As NumPy's where, with a constant condition.
Term Selected(const Term& condition, const Term& if_true, const Term& if_false);

// What lies beyond the ends of "abc".
enum class Border {
  kEdge,       // aa|abc|cc
  kReflect,    // cb|abc|ba
  kSymmetric,  // ba|abc|cb
  kWrap,       // bc|abc|ab
};
Term Bordered(const Term& x, int64_t axis, int64_t before, int64_t after, Border border);

// Constants.

Term ToFloats(const Term& x);
// Towards zero. The results must fit a signed integer of `bits`.
Term ToIntegers(const Term& x, int bits);
Term Range(const Term& first, const Term& end, const Term& step);
// Of integers. It has the sign of `b`.
Term Modulo(const Term& a, const Term& b);
Term ProductOfIntegers(const Term& x, bool keep_axes);

// Element by element.

Term Clamped(const Term& x, float least, float most);
Term Power(const Term& x, const Term& exponent);
Term LeakyRelu(const Term& x, float slope);
Term Elu(const Term& x, float alpha);
Term Gelu(const Term& x, bool by_tanh);

// Along axes.

Term Softmax(const Term& x, const Integers& axes);
Term LogSoftmax(const Term& x, const Integers& axes);
Term L2Norm(const Term& x, const Integers& axes);
// With a mean of 0 and a variance of 1.
Term Standardized(const Term& x, const Integers& axes, float epsilon);
// Divided by (bias + alpha * s) ^ beta, where s sums the squares within `radius` along `axis`.
Term LocallyNormalized(const Term& x, int64_t axis, int64_t radius, float bias, float alpha,
                       float beta);

// Of [..., C], with weights [O, C] and a bias [O].
Term FullyConnected(const Term& x, const Term& weights, const std::optional<Term>& bias);
// As NumPy's matmul.
Term MatrixProduct(const Term& a, const Term& b);

// Pictures, of shape [N, H, W, C].

// With the padding that gives one result for each stride. An odd one goes after.
Sweep PaddedToSame(Sweep sweep, int64_t extent);

// `weights` is [O, down, across, C / groups].
Term Convolved(const Term& x, const Term& weights, const std::optional<Term>& bias,
               const Window& window, int64_t groups);
// Each pixel adds its window of `weights`, as above, to the result. That loses `before` at its
// start and `after` at its end, where a negative `after` adds to it.
Term TransposeConvolved(const Term& x, const Term& weights, const std::optional<Term>& bias,
                        const Window& window, int64_t groups);
Term Pooled(const Term& x, Pool::Kind kind, const Window& window);
// Puts each element at the place in its block that a Pool of kArgMax gave, and 0 at the others.
Term Unpooled(const Term& x, const Term& places, int64_t down, int64_t across);
Term Resized(const Term& x, const Resize& resize);
// Channels are taken as [groups, down, across, the rest].
Term DepthToSpace(const Term& x, int64_t down, int64_t across, int64_t groups = 1);
Term SpaceToDepth(const Term& x, int64_t block);

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_NETWORK_COMPOSITES_H_
