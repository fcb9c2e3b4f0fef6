"""The reader of .tflite files, on models of random shapes that use every operator and option."""

import io
import itertools
import sys
import zipfile
from array import array
from pathlib import Path

import flatbuffers
import numpy as np
from cases import Case, Cases, ReaderTestCase
from flatbuffers import flexbuffers

CODES = dict(
    ADD=0, AVERAGE_POOL_2D=1, CONCATENATION=2, CONV_2D=3, DEPTHWISE_CONV_2D=4, DEPTH_TO_SPACE=5,
    DEQUANTIZE=6, FLOOR=8, FULLY_CONNECTED=9, L2_NORMALIZATION=11, LOCAL_RESPONSE_NORMALIZATION=13,
    LOGISTIC=14, MAX_POOL_2D=17, MUL=18, RELU=19, RELU_N1_TO_1=20, RELU6=21, RESHAPE=22,
    RESIZE_BILINEAR=23, SOFTMAX=25, SPACE_TO_DEPTH=26, TANH=28, CUSTOM=32, PAD=34, GATHER=36,
    BATCH_TO_SPACE_ND=37, SPACE_TO_BATCH_ND=38, TRANSPOSE=39, MEAN=40, SUB=41, DIV=42, SQUEEZE=43,
    STRIDED_SLICE=45, EXP=47, SPLIT=49, LOG_SOFTMAX=50, CAST=53, PRELU=54, MAXIMUM=55, ARG_MAX=56,
    MINIMUM=57, NEG=59, PADV2=60, SLICE=65, SIN=66, TRANSPOSE_CONV=67, TILE=69, EXPAND_DIMS=70,
    LOG=73, SUM=74, SQRT=75, RSQRT=76, SHAPE=77, POW=78, REDUCE_PROD=81, REDUCE_MAX=82, PACK=83,
    UNPACK=88, REDUCE_MIN=89, FLOOR_DIV=90, SQUARE=92, FILL=94, FLOOR_MOD=95, RANGE=96,
    RESIZE_NEAREST_NEIGHBOR=97, LEAKY_RELU=98, SQUARED_DIFFERENCE=99, MIRROR_PAD=100, ABS=101,
    SPLIT_V=102, CEIL=104, REVERSE_V2=105, ADD_N=106, COS=108, ELU=111, QUANTIZE=114, ROUND=116,
    HARD_SWISH=117, DENSIFY=124, BATCH_MATMUL=126, BROADCAST_TO=130, GELU=150, RELU_0_TO_1=152,
)  # fmt: skip
OPTION_TYPES = dict(
    CONV_2D=1, DEPTHWISE_CONV_2D=2, AVERAGE_POOL_2D=5, MAX_POOL_2D=5, FULLY_CONNECTED=8, SOFTMAX=9,
    CONCATENATION=10, ADD=11, L2_NORMALIZATION=12, LOCAL_RESPONSE_NORMALIZATION=13,
    RESIZE_BILINEAR=15, RESHAPE=17, SPACE_TO_DEPTH=19, MUL=21, GATHER=23, MEAN=27, SUM=27,
    REDUCE_MAX=27, REDUCE_MIN=27, REDUCE_PROD=27, SUB=28, DIV=29, SQUEEZE=30, STRIDED_SLICE=32,
    SPLIT=35, TRANSPOSE_CONV=49, SHAPE=55, PACK=59, UNPACK=64, RESIZE_NEAREST_NEIGHBOR=74,
    LEAKY_RELU=75, MIRROR_PAD=77, SPLIT_V=79, DEPTH_TO_SPACE=94, BATCH_MATMUL=101, GELU=116,
)  # fmt: skip
TYPES = {"float32": 0, "float16": 1, "int32": 2, "uint8": 3, "int64": 4, "int16": 7, "int8": 9}
SAME, VALID = 0, 1
HAS_RANK = 8  # A field of a tensor.


def ints(values):
    return np.array(values, np.int32)


def opened(shape, axis):
    """The fields of a tensor in which that axis may have any extent."""
    return {
        field: ints([*shape[:axis], mark, *shape[axis + 1 :]]) for field, mark in ((0, 1), (7, -1))
    }


def pack(builder, value):
    """A table is a dict by field number, or a tuple of its first fields."""
    if isinstance(value, str):
        return builder.CreateString(value)
    if isinstance(value, np.ndarray):
        return builder.CreateNumpyVector(value)
    if isinstance(value, list):
        items = [pack(builder, item) for item in value]
        builder.StartVector(4, len(items), 4)
        for item in reversed(items):
            builder.PrependUOffsetTRelative(item)
        return builder.EndVector()
    fields = value if isinstance(value, dict) else dict(enumerate(value))
    offsets = {k: pack(builder, v) for k, v in fields.items() if not isinstance(v, int | float)}
    builder.StartObject(12)
    for field, item in fields.items():
        if field in offsets:
            builder.PrependUOffsetTRelativeSlot(field, offsets[field], 0)
        elif isinstance(item, float):
            builder.PrependFloat32Slot(field, item, None)
        else:
            builder.PrependInt32Slot(field, item, None)  # Serves for a byte too.
    return builder.EndObject()


def finish(root, identifier):
    builder = flatbuffers.Builder()
    builder.Finish(pack(builder, root), file_identifier=identifier)
    return np.frombuffer(builder.Output(), np.uint8)


class Tflite(Case):
    """An int stands for a tensor, and a list or an array for a constant."""

    SUFFIX = ".tflite"

    def __init__(self, seed):
        super().__init__(seed)
        self.tensors, self.buffers, self.codes, self.operators = [], [{}], [], []
        self.inputs, self.signatures, self.metadata = [], [], []

    def tensor(self, shape=(), dtype="float32", more=None):
        name = f"t{len(self.tensors)}"
        self.tensors.append({0: ints(shape), 1: TYPES[dtype], 3: name, **(more or {})})
        return len(self.tensors) - 1

    def input(self, *shape, is_open=False):
        self.shapes.append(shape)
        more = opened(shape, 0) if is_open else {}
        self.inputs.append(self.tensor(shape, more=more))
        return self.inputs[-1]

    def constant(self, values, more=None):
        values = values if isinstance(values, np.ndarray) else ints(values)
        self.buffers.append({0: np.frombuffer(values.tobytes(), np.uint8)})
        more = {2: len(self.buffers) - 1, **(more or {})}
        return self.tensor(values.shape, values.dtype.name, more)

    def op(self, name, inputs, *options, count=None, shape=(), dtype="float32", custom=None):
        """The options are in the order of the format's schema."""
        inputs = [x if isinstance(x, int) else self.constant(x) for x in inputs]
        outputs = [self.tensor(shape, dtype) for _ in range(count or 1)]
        operator = {0: len(self.codes), 1: ints(inputs), 2: ints(outputs)}
        code = CODES.get(name, CODES["CUSTOM"])
        self.codes.append({0: min(code, 127), 2: 2 if name == "BROADCAST_TO" else 1, 3: code})
        if options:
            operator |= {3: OPTION_TYPES[name], 4: options}
        if custom is not None:
            is_map = isinstance(custom, dict)
            self.codes[-1] |= {1: name, 2: 2 if is_map else 1}
            operator[5] = np.frombuffer(flexbuffers.Dumps(custom) if is_map else custom, np.uint8)
        self.operators.append(operator)
        return outputs if count else outputs[0]

    def serialize(self, outputs):
        subgraph = self.tensors, ints(self.inputs), ints(outputs), self.operators
        model = {0: 3, 1: self.codes, 2: [subgraph], 4: self.buffers, 7: self.signatures}
        return finish(model | {6: self.metadata}, b"TFL3").tobytes()

    def activation(self):
        return self.integer(0, 3)


CASES = Cases(Tflite)


@CASES.each("ABS CEIL COS ELU EXP FLOOR HARD_SWISH LOGISTIC LOG_SOFTMAX NEG RELU RELU6")
@CASES.each("RELU_0_TO_1 RELU_N1_TO_1 ROUND SIN SQUARE TANH")
def unary(m, name):
    return m.op(name, [m.op("MUL", [m.input(*m.shape()), np.float32([8])], 0)])


@CASES.each("LOG RSQRT SQRT")
def of_positives(m, name):
    return m.op(name, [m.op("EXP", [m.input(*m.shape())])])


@CASES.add
def unary_with_options(m):
    x = m.input(*m.shape())
    return [
        m.op("GELU", [m.op("MUL", [x, np.float32([4])], 0)], m.integer(0, 1)),
        m.op("LEAKY_RELU", [x], m.real(-2, 2)),
        m.op("SOFTMAX", [x], m.pick(1.0, m.real(0.1, 5))),
        m.op("L2_NORMALIZATION", [x], 0),
        m.op("POW", [m.op("EXP", [x]), np.float32([m.pick(1, 2, 3, 0.5, -0.5, 1.7)])]),
        m.op("ADD_N", [x, x, m.op("NEG", [x])]),
    ]


@CASES.each("ADD SUB MUL DIV FLOOR_DIV MAXIMUM MINIMUM SQUARED_DIFFERENCE PRELU")
def binary(m, name):
    shape = m.shape()
    other = m.broadcastable(shape)
    operands = [m.input(*shape), m.input(*other) if m.flip() else m.weights(*other)]
    options = [m.activation()] if name in OPTION_TYPES else []
    return m.op(name, operands[:: 1 if name == "PRELU" else m.pick(1, -1)], *options)


@CASES.each("MEAN SUM REDUCE_MAX REDUCE_MIN")
def reduction(m, name):
    shape = m.shape()
    return m.op(name, [m.input(*shape), m.axes(len(shape))], m.integer(0, 1))


@CASES.add
def local_response_normalization(m):
    options = m.integer(0, 4), m.real(1, 2), m.real(0.1, 1), m.real(0.3, 1)
    return m.op("LOCAL_RESPONSE_NORMALIZATION", [m.input(*m.shape(4))], *options)


@CASES.add
def fully_connected(m):
    shape, outputs = m.shape(m.integer(2, 5)), m.integer(1, 9)
    x = m.input(*shape)
    weights = m.pick(m.weights, m.input)(outputs, shape[-1])
    bias = m.pick(-1, m.weights(outputs))
    return m.op("FULLY_CONNECTED", [x, weights, bias], m.activation(), 0, m.integer(0, 1))


@CASES.add
def batch_matmul(m):
    (rows, depth, columns), batch = m.shape(3), m.shape(m.integer(0, 2))
    turns, constant = (m.integer(0, 1), m.integer(0, 1)), m.pick(0, 1, None)
    shapes = (rows, depth), (depth, columns)
    operands = [
        (m.weights if i == constant else m.input)(
            *m.pick(batch, m.broadcastable(batch, 0)), *shapes[i][:: 1 - 2 * turns[i]]
        )
        for i in (0, 1)
    ]
    return m.op("BATCH_MATMUL", operands, *turns)


@CASES.each("CONV_2D DEPTHWISE_CONV_2D")
def convolution(m, name):
    (height, width), groups, each, depth = (
        m.shape(2, 3),
        m.integer(1, 3),
        m.integer(1, 3),
        m.integer(1, 4),
    )
    padding, strides, dilations = m.integer(0, 1), m.shape(2, 3), m.shape(2, 2)
    if name == "CONV_2D":
        weights, options = m.weights(groups * each, height, width, depth), ()
    else:
        weights, options, depth = m.weights(1, height, width, groups * each), (each,), 1
    x = m.input(
        m.integer(1, 2), m.integer(7, 10), m.integer(7, 10), groups * depth, is_open=m.flip()
    )
    if m.flip():
        x = m.op("PAD", [x, [[0, 0], m.shape(2, 2), [0, m.integer(0, 2)], [0, 0]]])
    inputs = [x, weights, m.weights(groups * each)]
    return m.op(name, inputs, padding, *strides, *options, m.activation(), *dilations)


def transposed_convolution(m, leaves_gaps):
    """The padding, the strides across and down, the weights, and the shapes after and before."""
    padding, strides, kernel = m.integer(0, 1), m.shape(2, 3), m.shape(2, 4)
    if padding == SAME and not leaves_gaps:
        strides = list(map(min, strides, kernel))
    after = [m.integer(1, 2), m.integer(4, 9), m.integer(4, 9), m.integer(1, 5)]
    reach = [1, 1] if padding == SAME else kernel
    extents = [(after[1 + i] - reach[i]) // strides[i] + 1 for i in (0, 1)]
    before = [after[0], *extents, m.integer(1, 5)]
    return padding, strides[::-1], m.weights(after[3], *kernel, before[3]), after, before


@CASES.add
def transpose_conv(m):
    padding, strides, weights, after, before = transposed_convolution(m, leaves_gaps=True)
    inputs = [after, weights, m.input(*before), m.weights(after[3])][: m.integer(3, 4)]
    return m.op("TRANSPOSE_CONV", inputs, padding, *strides, m.activation(), shape=after)


@CASES.add
def transpose_conv_of_mediapipe(m):
    padding, strides, weights, after, before = transposed_convolution(m, leaves_gaps=False)
    for axis, stride in (1, strides[1]), (2, strides[0]):
        last = stride if padding == SAME else weights.shape[axis]
        after[axis] = (before[axis] - 1) * stride + last
    inputs = [m.input(*before), weights, m.weights(after[3])]
    custom = ints([padding + 1, *strides]).tobytes()
    return m.op("Convolution2DTransposeBias", inputs, shape=after, custom=custom)


@CASES.each("AVERAGE_POOL_2D MAX_POOL_2D")
def pool(m, name):
    shape = m.integer(1, 2), m.integer(4, 7), m.integer(4, 7), m.integer(1, 5)
    size = m.pick(m.shape(2, 4), m.shape(2, 4), shape[2:0:-1])
    return m.op(name, [m.input(*shape)], m.integer(0, 1), *m.shape(2, 3), *size, m.activation())


@CASES.add
def unpool(m):
    small, down, across = m.shape(4), m.integer(2, 3), m.integer(2, 3)
    large = small[0], small[1] * down, small[2] * across, small[3]
    x = m.op("ROUND", [m.input(*large)], shape=large)  # It makes ties.
    custom = ints([2, across, down, across, down, 0, 0, 0, 0, 0]).tobytes()
    largest, places = m.op("MaxPoolingWithArgmax2D", [x], count=2, shape=small, custom=custom)
    return [largest, m.op("MaxUnpooling2D", [m.input(*small), places], shape=large, custom=custom)]


@CASES.each("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR")
def resize(m, name):
    options = (0, 0) * (name == "RESIZE_BILINEAR") + m.pick((0, 0), (0, 1), (1, 0))
    return m.op(name, [m.input(*m.shape(4)), m.shape(2, 13)], *options)


@CASES.add
def blocks(m):
    (n, h, w, c), block = m.shape(4, 3), m.integer(2, 3)
    return [
        m.op("DEPTH_TO_SPACE", [m.input(n, h, w, c * block * block)], block),
        m.op("SPACE_TO_DEPTH", [m.input(n, h * block, w * block, c)], block),
    ]


@CASES.add
def batches(m):
    count = m.integer(1, 2)
    block, extents = m.shape(count, 3), [m.integer(3, 5) for _ in range(count)]
    edges = [[m.integer(0, 1), m.integer(0, 1)] for _ in range(count)]
    unpadded = [b * e - sum(edge) for b, e, edge in zip(block, extents, edges, strict=True)]
    return [
        m.op("SPACE_TO_BATCH_ND", [m.input(2, *unpadded, 3), block, edges]),
        m.op("BATCH_TO_SPACE_ND", [m.input(2 * int(np.prod(block)), *extents, 3), block, edges]),
    ]


@CASES.add
def pads(m):
    shape = m.shape()
    x, symmetric = m.input(*shape), m.integer(0, 1)
    amounts = [[m.integer(0, extent - 1 + symmetric) for _ in "ab"] for extent in shape]
    return [
        m.op("PAD", [x, amounts]),
        m.op("PADV2", [x, amounts, m.weights(1)]),
        m.op("MIRROR_PAD", [x, amounts], symmetric),
    ]


@CASES.add
def reshapes(m):
    shape = m.shape()
    x, rank = m.input(*shape), len(shape)
    axis = m.axis(rank + 1)
    wider = m.op("EXPAND_DIMS", [x, ints(axis)])
    return [
        m.op("RESHAPE", [x, [-1, shape[0]]]),
        m.op("RESHAPE", [x], ints(shape[::-1])),
        m.op("SQUEEZE", [wider], ints(m.pick([], [axis]))),
        m.op("TRANSPOSE", [x, m.order(rank)]),
        m.op("TILE", [x, m.shape(rank, 2)]),
        m.op("BROADCAST_TO", [m.input(*m.broadcastable(shape)), shape]),
        m.op("REVERSE_V2", [x, [m.integer(0, rank - 1)]]),
    ]


@CASES.add
def joins_and_splits(m):
    shape = m.shape()
    axis = m.axis(len(shape))
    x, y, extent = m.input(*shape), m.input(*shape), shape[axis]
    joined = m.op("CONCATENATION", [x, m.weights(*shape), y], axis, 0)
    indices = m.random.integers(extent, size=m.shape(m.integer(0, 2), 3), dtype=np.int32)
    return [
        *m.op("SPLIT", [ints(axis), joined], 3, count=3),
        *m.op("SPLIT_V", [joined, [1, -1, extent], ints(axis)], 3, count=3),
        *m.op("UNPACK", [x], extent, axis, count=extent),
        m.op("PACK", [x, y], 2, m.axis(len(shape) + 1)),
        m.op("GATHER", [x, np.array(indices)], axis),
    ]


@CASES.add
def slices(m):
    shape = [extent + 2 for extent in m.shape(m.integer(2, 4), 4)]
    x, count = m.input(*shape), m.integer(1, len(shape))
    spans = [m.pick((0, 99, 2), (1, -1, 1), (-1, 0, -1), (-2, -99, -2)) for _ in range(count)]
    masks = [m.integer(0, 2**count - 1), m.integer(0, 2**count - 1), 0, 0, 0]
    for i in range(count):
        mask = m.pick(None, None, 2, 3, 4)  # An ellipsis, a new axis or a single index.
        if mask and not masks[mask] and spans[i][2] > 0 and not masks[0] >> i & 1:
            masks[mask] |= 1 << i
    begin = [m.integer(0, 1) for _ in shape]
    return [
        m.op("STRIDED_SLICE", [x, *zip(*spans, strict=True)], *masks),
        m.op("SLICE", [x, begin, [m.pick(-1, 1, 2) for _ in shape]]),
    ]


@CASES.add
def arithmetic_on_shapes(m):
    x = m.input(*m.shape(3), is_open=True)

    def whole(name, inputs, *options):
        return m.op(name, inputs, *options, dtype="int32")

    shape = whole("SHAPE", [x], TYPES["int32"])
    batch = whole("STRIDED_SLICE", [shape, [0], [1], [1]], 0, 0, 0, 0, 1)
    rest = whole("FLOOR_DIV", [whole("REDUCE_PROD", [shape, [0]], 0), batch])
    flat = m.op("RESHAPE", [x, whole("PACK", [batch, rest], 2, 0)])
    steps = whole("FLOOR_MOD", [whole("RANGE", [ints(0), rest, ints(1)]), ints(-3)])
    filled = m.op("FILL", [shape, np.array(0.5, np.float32)])
    halved = m.op("MUL", [x, filled], 0)
    m.tensors[halved] |= opened(m.shapes[0], 0) | {HAS_RANK: 1}
    return [m.op("ADD", [flat, m.op("CAST", [steps])], 0), halved]


def convolved(m, weights, shape):
    """A model that shows all of `weights`."""
    inputs = [m.input(1, 4, 4, shape[3]), weights, m.weights(shape[0])]
    return m.op("CONV_2D", inputs, SAME, 1, 1)


@CASES.each("float16 int8 uint8 int16")
def narrow_weights(m, name):
    shape = m.shape(4)
    if name == "float16":
        stored = m.constant(np.float16(m.weights(*shape) * m.pick(1e-6, 1, 6e4)))
    else:
        count = shape[0] if name == "int8" and m.flip() else 1
        zero = m.integer(0, 9) if count == 1 and name != "int16" else 0
        terms = {2: abs(m.weights(count)) + 0.1, 3: np.full(count, zero, np.int64)}
        stored = m.constant((m.weights(*shape) * 127).astype(np.int8).astype(name), {4: terms})
    return convolved(m, m.op("DEQUANTIZE", [stored], shape=shape), shape)


@CASES.add
def sparse_weights(m):
    block, (rows, columns) = m.pick(1, 2, 4), m.shape(2)
    kept = m.random.random((rows, columns)) < 0.5
    kept[0, 0] = True
    shape = rows, 1, 1, columns * block
    kind, dtype = m.pick((1, np.int32), (2, np.uint16), (3, np.uint8))
    segments = dtype([0, *itertools.accumulate(kept.sum(1))])
    listed = 1, 0, kind, (segments,), kind, (dtype(kept.nonzero()[1]),)
    levels = [(0, rows), (0, 1), (0, 1), listed] + [(0, block)] * (block > 1)
    sparsity = ints(range(len(levels))), ints([3] * (block > 1)), levels
    stored = m.constant(m.weights(kept.sum() * block), {0: ints(shape), 6: sparsity})
    return convolved(m, m.op("DENSIFY", [stored], shape=shape), shape)


@CASES.add
def attention(m):
    width, height, channels = m.shape(3)
    size = {"output_width": width, "output_height": height}
    region = {"left_rotation_idx": 1, "right_rotation_idx": 4, "target_rotation_radians": 0.3}
    region |= {"scale_x": 1.5, "scale_y": 1.25, "subset_idxs": array("i", [0, 2, 3, 5]), **size}
    points = m.op("MUL", [m.input(1, 6, 3), np.float32([6])], 0, shape=(1, 6, 3))
    matrix = m.op("Landmarks2TransformMatrix", [points], shape=(1, 4, 4), custom=region)
    picture, crop = m.input(1, 6, 7, channels), (1, height, width, channels)
    return [
        m.op("TransformTensorBilinear", [picture, matrix], shape=crop, custom=size),
        m.op("TransformLandmarks", [m.input(1, 5, 2), matrix], shape=(1, 5, 2), custom={}),
    ]


@CASES.add
def attention_nodes_that_share_the_first_code(m):
    points, matrix = m.input(1, 5, 2), m.input(1, 4, 4)
    for _ in range(2):
        points = m.op("TransformLandmarks", [points, matrix], shape=(1, 5, 2), custom={})
        del m.operators[-1][0]  # A converter leaves out a code of 0.
    del m.codes[1:]
    return points


@CASES.add
def named_by_a_signature(m):
    a, b = m.input(2, 3, is_open=True), m.input(1, 3)
    outputs = [m.op("SUB", [a, b], 0, shape=(1, 3)), m.op("NEG", [b], shape=(1, 3))]
    m.tensors[outputs[0]] |= opened((2, 3), m.integer(0, 1)) | {HAS_RANK: m.integer(0, 1)}
    step = m.pick(1, -1)
    entries = [("p", a), ("q", b)][::step], list(zip("rs", outputs, strict=True))[::step]
    m.signatures.append((*entries, "key"))
    return outputs


@CASES.refused("UNIMPLEMENTED: it has the operator ARG_MAX")
def unknown_operator(m):
    return m.op("CAST", [m.op("ARG_MAX", [m.input(2, 3), [1]], dtype="int32")])


@CASES.refused("UNIMPLEMENTED: its operator CONV_2D is quantised")
def hybrid(m):
    return convolved(m, np.ones((2, 1, 1, 3), np.int8), (2, 1, 1, 3))


@CASES.refused('UNIMPLEMENTED: its tensor "t1" is not float32')
def integer_output(m):
    return m.op("CAST", [m.input(2)], dtype="int32")


@CASES.refused("UNIMPLEMENTED: .*fused activation, in the operator ADD")
def fused_sign_bit(m):
    return m.op("ADD", [m.input(2), m.input(2)], 5)


@CASES.refused("UNIMPLEMENTED: it keeps state")
def variable(m):
    return m.op("ADD", [m.input(2), m.tensor([2], more={5: 1})], 0)


@CASES.refused("UNIMPLEMENTED: it uses the indices of a pooling")
def indices_as_output(m):
    custom = ints([2, 2, 2, 2, 2, 0]).tobytes()
    return m.op("MaxPoolingWithArgmax2D", [m.input(1, 2, 2, 1)], count=2, custom=custom)


@CASES.refused("RESOURCE_EXHAUSTED: .*too large, in the operator TILE")
def huge_constant(m):
    return m.op("ADD", [m.input(1), m.op("TILE", [m.weights(1), [2**30]])], 0)


class TfliteTest(ReaderTestCase):
    def test_every_case_agrees_with_the_engine(self):
        self.check(CASES)


def zipped(files, method=zipfile.ZIP_STORED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return data.getvalue()


def write_described(folder):
    """For the fuzzer: a model with every kind of metadata that Weft reads, and bundles of it."""
    detector = {
        1: {0: {0: [(0.5, 0.5, 1.0, 1.0)]}},
        2: (1, 1, 4, 0, 0, 2, 1.0, 1.0, 1.0, 1.0, 1, 1),
    }
    scores = {
        0: "score",
        4: [(2, (1, 0.5)), (3, (0.5,))],
        6: [{0: "labels.txt", 2: 2, 3: "en"}, {0: "fit.csv", 2: 4}],
    }
    subgraph = {
        2: [{4: [(1, (np.float32([1, 2, 3]), np.float32([4, 5, 6])))]}],
        3: [scores, {0: "location", 3: (3, (ints([1, 0, 3, 2]), 1))}],
        8: [("objects", ["location", "score"])],
        9: [
            ("DETECTOR_METADATA", finish(detector, b"V001")),
            ("SEGMENTER_METADATA", finish((1,), b"V001")),
        ],
    }
    m = Tflite(0)
    pixels = m.input(1, 2, 2, 3)
    m.buffers.append({0: finish({0: "seed", 3: [subgraph]}, b"M001")})
    m.metadata = [("TFLITE_METADATA", len(m.buffers) - 1)]
    files = {"labels.txt": "a\nb", "fit.csv": "1,2,3\n\n1,2,3,4", "meta.txt": "{'names': {0: 'a'}}"}
    model = m.serialize([m.op("ABS", [pixels]), m.op("NEG", [pixels])]) + zipped(files)
    inner = zipped({"folder/m.tflite": model, "__MACOSX/._m": ""}, zipfile.ZIP_DEFLATED)
    (folder / "described.tflite").write_bytes(model)
    (folder / "deflated.task").write_bytes(inner)
    (folder / "nested.task").write_bytes(b"\0\0" + zipped({"inner.task": inner, "empty": ""}))


if __name__ == "__main__":
    CASES.main()
    write_described(Path(sys.argv[2]))  # Only --write comes this far.
