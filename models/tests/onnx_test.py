"""The reader of .onnx files, on models of random shapes that use every operator and option."""

import math
import os

import numpy as np
from cases import Case, Cases, ReaderTestCase
from onnx import TensorProto, helper, numpy_helper

FAR = 2**63 - 1


class Onnx(Case):
    """A name stands for a tensor, and anything else for a constant."""

    SUFFIX = ".onnx"

    def __init__(self, seed):
        super().__init__(seed)
        self.opset = self.pick(11, 13, 18, 21, 24)
        self.nodes, self.inputs, self.initializers = [], [], []

    def input(self, *shape):
        self.shapes.append(shape)
        name = f"in{len(self.inputs)}"
        declared = [
            self.pick(extent, extent, f"{name}_{i}", None) for i, extent in enumerate(shape)
        ]
        self.inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, declared))
        return name

    def constant(self, values):
        """In one of the ways in which a file may store it."""
        values, name = np.asarray(values), f"c{len(self.nodes)}_{len(self.initializers)}"
        tensor = numpy_helper.from_array(values, name)
        if self.flip():
            tensor = helper.make_tensor(name, tensor.data_type, values.shape, values.ravel())
        if self.integer(0, 3) == 0:
            return self.op("Constant", value=tensor)
        self.initializers.append(tensor)
        if self.integer(0, 3) == 0:
            self.inputs.append(helper.make_tensor_value_info(name, tensor.data_type, values.shape))
        return name

    def op(self, name, *inputs, count=None, **attributes):
        inputs = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        outputs = [f"t{len(self.nodes)}_{i}" for i in range(count or 1)]
        self.nodes.append(helper.make_node(name, inputs, outputs, **attributes))
        return outputs if count else outputs[0]

    def op_with(self, name, x, since, count=None, **attributes):
        """The first attribute, unless it is None, is an input from the version `since` on."""
        key, value = next(iter(attributes.items()))
        if self.opset < since or value is None:
            return self.op(name, x, count=count, **attributes)
        del attributes[key]
        return self.op(name, x, value, count=count, **attributes)

    def conv(self, x, channels, outputs, size=1, **attributes):
        weights = self.weights(outputs, channels // attributes.get("group", 1), size, size)
        return self.op("Conv", x, weights, **{"pads": [size // 2] * 4, **attributes})

    def at_least(self, opset):
        self.opset = max(self.opset, opset)

    def serialize(self, outputs):
        ports = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self.nodes, "test", self.inputs, ports, self.initializers)
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets).SerializeToString()


def with_external_weights(location, offset):
    m = Onnx(0)
    tensor = TensorProto(name="w", data_type=TensorProto.FLOAT, dims=[4], data_location=1)
    for key, value in ("location", location), ("offset", offset), ("length", 16):
        tensor.external_data.add(key=key, value=str(value))
    m.initializers.append(tensor)
    return m.serialize([m.op("Mul", m.input(4), "w")])


def real(value):
    return np.array(value, np.float32)


CASES = Cases(Onnx)


@CASES.each("Abs Ceil Cos Erf Exp Floor HardSwish Identity Mish Neg Reciprocal Relu Round")
@CASES.each("Sigmoid Sin Softplus Softsign Tanh Dropout")
def unary(m, name):
    m.at_least(18)
    return m.op(name, m.op("Mul", m.input(*m.shape()), real(8)))


@CASES.each("Log Sqrt")
def of_positives(m, name):
    return m.op(name, m.op("Exp", m.input(*m.shape())))


@CASES.each("Celu Elu HardSigmoid LeakyRelu Selu Swish")
def with_alpha(m, name):
    m.at_least(24 if name == "Swish" else 13)
    second = {"HardSigmoid": "beta", "Selu": "gamma"}.get(name)
    attributes = {key: m.real(0.2, 2) for key in ("alpha", second) if key and m.flip()}
    return m.op(name, m.op("Mul", m.input(*m.shape()), real(4)), **attributes)


@CASES.add
def gelu_and_powers(m):
    m.at_least(20)
    x = m.op("Mul", m.input(*m.shape()), real(4))
    return [
        m.op("Gelu", x, approximate=m.pick("none", "tanh", None)),
        m.op("Pow", x, m.pick(real(2), real([[3]]), 2, real(4))),
        m.op("Pow", m.op("Exp", x), real(m.pick(0.5, -0.5, 1.3))),
    ]


@CASES.add
def clip(m):
    x, least, most = m.input(*m.shape()), m.pick(None, 0.0, -0.3), m.pick(None, 0.4)
    if m.flip():
        m.opset = 9
        return m.op("Clip", x, min=least, max=most)
    computed = m.op("Mul", m.op("ReduceMax", x, keepdims=0), real(0.5))
    return m.op("Clip", x, "" if least is None else real(least), m.pick("", real(0.4), computed))


@CASES.each("Add Sub Mul Div Max Min Sum Mean PRelu")
def binary(m, name):
    shape = m.shape()
    count = m.integer(1, 2) if name in ("Max", "Min", "Sum") else 1
    others = [m.pick(m.input, m.weights)(*m.broadcastable(shape)) for _ in range(count)]
    operands = [m.input(*shape), *others]
    return m.op(name, *operands[:: 1 if name == "PRelu" else m.pick(1, -1)])


@CASES.each("ReduceL1 ReduceL2 ReduceMax ReduceMean ReduceMin ReduceSum ReduceSumSquare")
def reduction(m, name):
    shape, since = m.shape(), 13 if name == "ReduceSum" else 18
    axes = m.pick(None, m.axes(len(shape)), m.axes(len(shape)))
    noop = m.pick(None, 1) if m.opset >= since else None
    attributes = {"axes": axes, "keepdims": m.pick(0, 1, None), "noop_with_empty_axes": noop}
    return m.op_with(name, m.input(*shape), since, **attributes)


@CASES.each("Softmax LogSoftmax Flatten LpNormalization")
def along_an_axis(m, name):
    shape = m.shape(m.integer(2, 4))
    p = m.pick(1, 2, None) if name == "LpNormalization" else None
    return m.op(name, m.input(*shape), axis=m.pick(None, m.axis(len(shape))), p=p)


@CASES.add
def normalizations(m):
    m.at_least(21)
    groups, shape = m.integer(1, 3), [extent + 1 for extent in m.shape(m.integer(3, 4))]
    shape[1] *= groups
    x, axis, epsilon = m.input(*shape), m.axis(len(shape)), m.real(0.01, 0.1)
    scale, bias, mean, variance = m.weights(4, shape[1])
    terms = m.weights(2, *shape[axis:])[: m.integer(1, 2)]
    return [
        m.op("BatchNormalization", x, scale, bias, mean, abs(variance), momentum=0.5),
        m.op("InstanceNormalization", x, scale, bias, epsilon=epsilon),
        m.op("GroupNormalization", x, scale, bias, num_groups=groups, epsilon=epsilon),
        m.op("LayerNormalization", x, *terms, axis=axis, epsilon=epsilon),
        m.op("LRN", m.input(*m.shape(4)), size=m.pick(1, 3, 5), alpha=0.5, beta=0.6, bias=2.0),
        m.op("GlobalAveragePool", x),
        m.op("GlobalMaxPool", x),
    ]


@CASES.add
def gemm(m):
    (rows, depth, columns), a, b = m.shape(3), m.integer(0, 1), m.integer(0, 1)
    left = m.input(*(rows, depth)[:: 1 - 2 * a])
    right = m.pick(m.weights, m.weights, m.input)(*(depth, columns)[:: 1 - 2 * b])
    bias = m.pick("", m.weights(*m.broadcastable([rows, columns], 0)))
    scales = {key: m.real(-2, 2) for key in ("alpha", "beta") if m.flip()}
    return m.op("Gemm", left, right, bias, transA=a, transB=b, **scales)


@CASES.add
def matmul(m):
    (rows, depth, columns), batch, constant = (
        m.shape(3),
        m.shape(m.integer(0, 3)),
        m.pick(0, 1, None),
    )
    shapes = [[*m.broadcastable(batch, 0), *last] for last in ((rows, depth), (depth, columns))]
    shapes = [m.pick(shape, shape, shape, [depth]) for shape in shapes]
    return m.op("MatMul", *((m.weights if i == constant else m.input)(*shapes[i]) for i in (0, 1)))


def window(m):
    """The attributes, and a picture's extents."""
    count = m.pick(1, 2, 2)
    kernel, padding = m.shape(count, 4), m.pick("NOTSET", None, "VALID", "SAME_UPPER", "SAME_LOWER")
    attributes = {"kernel_shape": kernel, "strides": m.shape(count, 3), "auto_pad": padding}
    if padding in ("SAME_UPPER", "SAME_LOWER"):
        attributes["strides"] = list(map(min, attributes["strides"], kernel))
    else:
        attributes["dilations"] = m.shape(count, 2)
    if padding in ("NOTSET", None):
        attributes["pads"] = [m.integer(0, size - 1) for size in kernel * 2]
    return attributes, [m.integer(7, 10) for _ in kernel]


@CASES.add
def conv(m):
    (attributes, extents), (groups, depth, each) = window(m), m.shape(3, 3)
    weights = m.weights(groups * each, depth, *attributes["kernel_shape"])
    bias = m.pick(m.weights, m.weights, m.input, lambda _: "")(groups * each)
    x = m.input(m.integer(1, 2), groups * depth, *extents)
    return m.op("Conv", x, weights, bias, group=groups, **attributes)


@CASES.add
def conv_transpose(m):
    (attributes, extents), (groups, depth, each) = window(m), m.shape(3, 3)
    kernel, strides = attributes["kernel_shape"], attributes["strides"]
    if "dilations" in attributes and m.flip():
        attributes["output_padding"] = [m.integer(0, stride - 1) for stride in strides]
    elif "pads" not in attributes and attributes["auto_pad"] != "VALID" and m.flip():
        attributes["auto_pad"] = m.pick(None, attributes["auto_pad"])
        sizes = zip(extents, strides, kernel, strict=True)
        attributes["output_shape"] = [(e - 1) * s + m.integer(1, k) for e, s, k in sizes]
    x, weights = m.input(2, groups * depth, *extents), m.weights(groups * depth, each, *kernel)
    bias = m.pick("", m.weights(groups * each))
    return m.op("ConvTranspose", x, weights, bias, group=groups, **attributes)


@CASES.each("MaxPool AveragePool")
def pool(m, name):
    m.at_least(19)
    attributes, extents = window(m)
    attributes["ceil_mode"] = m.integer(0, 1)
    attributes["storage_order" if name == "MaxPool" else "count_include_pad"] = m.integer(0, 1)
    return m.op(name, m.input(*m.shape(2, 3), *extents), **attributes)


@CASES.each("nearest linear cubic")
def resize(m, name):
    m.at_least(19)
    places = ("half_pixel", "pytorch_half_pixel", "half_pixel_symmetric", "asymmetric")
    attributes = {"coordinate_transformation_mode": m.pick(*places, "align_corners", None)}
    shape, axes = [extent + 3 for extent in m.shape(4)], [2, 3]
    if name == "nearest":
        roundings = "floor", "ceil", "round_prefer_floor", "round_prefer_ceil", None
        attributes["nearest_mode"] = m.pick(*roundings)
        axes = m.pick(axes, [1], [3, 0])
    elif name == "cubic":
        attributes |= {"cubic_coeff_a": m.pick(None, -0.5), "exclude_outside": m.integer(0, 1)}
    else:
        shape, axes = m.pick((shape, axes), (shape, [1, 2]), (shape[:2], [0, 1]))
    if name != "nearest" and axes == [2, 3]:
        attributes["antialias"] = m.pick(None, None, 1)
    if m.flip():
        amounts = [real([m.pick(0.5, 0.7, 1, 1.3, 2, 3) for _ in axes])]
    else:
        amounts = ["", [m.integer(2, 13) for _ in axes]]
        attributes["keep_aspect_ratio_policy"] = m.pick(None, None, "not_larger", "not_smaller")
    return m.op("Resize", m.input(*shape), "", *amounts, mode=name, axes=axes, **attributes)


@CASES.add
def old_resize(m):
    m.opset, mode, x = m.pick(7, 9, 10, 11), m.pick("nearest", "linear"), m.input(*m.shape(4))
    scales = [1.0, 1.0, m.pick(1.0, 1.5, 2.0), m.pick(2.0, 2.5, 3.0)]
    if m.opset == 7:
        return m.op("Upsample", x, scales=scales, mode=mode)
    if m.opset < 11:
        return m.op("Upsample" if m.opset == 9 else "Resize", x, real(scales), mode=mode)
    attributes = {"coordinate_transformation_mode": "tf_half_pixel_for_nn", "nearest_mode": "floor"}
    return m.op("Resize", x, real([]), real([]), [2, 3, 8, 4], **attributes)


@CASES.add
def blocks(m):
    (n, c, h, w), block = m.shape(4, 3), m.integer(2, 3)
    deep, wide = m.input(n, c * block * block, h, w), m.input(n, c, h * block, w * block)
    return [
        m.op("DepthToSpace", deep, blocksize=block, mode=m.pick("DCR", "CRD", None)),
        m.op("SpaceToDepth", wide, blocksize=block),
    ]


@CASES.add
def pad(m):
    m.opset, shape = m.pick(9, 13, 19), [extent + 3 for extent in m.shape()]
    mode = m.pick("constant", "edge", "reflect", "wrap" if m.opset == 19 else None)
    x, axes = m.input(*shape), m.axes(len(shape)) if m.opset == 19 else shape
    pads = [m.integer(-1 if mode == "constant" else 0, 3) for _ in axes * 2]
    if m.opset == 9:
        return m.op("Pad", x, pads=pads, mode=mode, value=m.pick(None, 0.5))
    return m.op("Pad", x, pads, m.pick("", real(0.5)), *[axes][: m.opset == 19], mode=mode)


@CASES.add
def reshapes(m):
    shape = m.shape()
    x, rank = m.input(*shape), len(shape)
    axes = m.axes(rank + 2)[:2]
    axes = axes if len(axes) == 2 else [m.axis(rank + 1)]
    wider = m.op_with("Unsqueeze", x, 13, axes=axes)
    return [
        wider,
        m.op_with("Squeeze", wider, 13, axes=m.pick(None, axes)),
        m.op("Reshape", x, [0, -1]),
        m.op("Transpose", x, perm=m.pick(None, m.order(rank))),
        m.op("Tile", x, m.shape(rank, 2)),
        m.op("Expand", m.input(*m.broadcastable(shape)), m.broadcastable(shape)),
        m.op("Where", m.weights(*m.broadcastable(shape)) > 0, x, m.weights(shape[-1])),
    ]


@CASES.add
def joins_and_splits(m):
    shape = m.shape()
    axis = m.axis(len(shape))
    x, extent = m.input(*shape), shape[axis]
    joined = m.op("Concat", x, m.weights(*shape), m.input(*shape), axis=axis)
    even = {"num_outputs": 2, "count": 2} if m.opset >= 18 else {"count": 3}
    indices = m.random.integers(-extent, extent, size=m.shape(m.integer(0, 2), 3))
    return [
        *m.op("Split", joined, axis=axis, **even),
        *m.op_with("Split", joined, 13, count=2, split=[1, 3 * extent - 1], axis=axis),
        m.op("Gather", x, indices, axis=axis),
    ]


@CASES.add
def slices(m):
    shape = [extent + 2 for extent in m.shape()]
    x, axes = m.input(*shape), m.axes(len(shape))
    if m.integer(0, 3) == 0:
        m.opset = 9
        return m.op("Slice", x, starts=[1], ends=[m.pick(-1, FAR)], axes=m.pick(None, [0]))
    choices = (0, FAR, 2), (1, -1, 1), (-1, 0, -1), (FAR, -FAR, -2), (-99, 2, 1), (-99, -FAR, -1)
    starts, ends, steps = zip(*(m.pick(*choices) for _ in axes), strict=True)
    return m.op("Slice", x, starts, ends, axes, steps)


@CASES.add
def arithmetic_on_shapes(m):
    m.at_least(15)
    x = m.input(*m.shape(3))
    shape, large = m.op("Shape", x), 2**60 + 1  # No float holds it.
    last = m.op("Gather", m.op("Shape", x, start=1), -1)
    steps = m.op("Range", m.op("Neg", last), m.op("Size", x), 2)
    other = m.op(
        "ConstantOfShape", m.op("Shape", steps), value=numpy_helper.from_array(np.int64([-3]))
    )
    lists = [m.op(name, steps, other) for name in ("Div", "Mod", "Max", "Min", "Mul")]
    lists += [m.op("Mod", steps, other, fmod=1), m.op("Abs", steps)]
    lists += [m.op("Sub", m.op("Add", shape, large), large - 1), m.op("ReduceProd", shape)]
    lists += [m.op("Slice", shape, [2], [1]), m.op("Where", m.op("Equal", shape, 1), -1, shape)]
    tests = [m.op(name, steps, 1) for name in ("Less", "Greater", "LessOrEqual", "GreaterOrEqual")]
    tests += [m.op("And", *tests[2:]), m.op("Or", *tests[:2]), m.op("Not", tests[0])]
    thirds = m.op("Range", real(-2), m.op("CastLike", last, x), real(0.75))
    tests += [m.op("Cast", thirds, to=TensorProto.BOOL), m.op("Less", thirds, real(0))]
    lists += [m.op("Cast", term, to=TensorProto.INT64) for term in (*tests, thirds)]
    lists.append(m.op("Reshape", m.op("NonZero", thirds), [-1]))
    floats = m.op("Cast", m.op("Concat", *lists, axis=0), to=TensorProto.FLOAT)
    return [m.op("Add", m.input(1), floats), m.op("Add", x, m.op("ConstantOfShape", shape))]


@CASES.add
def other_constants(m):
    m.at_least(13)
    x = m.input(3)
    stored = [m.constant(dtype(m.weights(3) * 9)) for dtype in (np.float16, np.float64, np.int32)]
    kinds = {"float": 0.5, "floats": [1.5, 2.0, 3.0], "int": 3, "ints": [1, 2, 3]}
    stored += [m.op("Constant", **{f"value_{kind}": value}) for kind, value in kinds.items()]
    return [m.op("Mul", x, m.op("Cast", term, to=TensorProto.FLOAT)) for term in stored]


# For Simplify.


def random_step(m, x, shape, earlier):
    """Gives a tensor and its shape. `earlier` has such pairs."""
    rank = len(shape)
    axis, order = m.integer(0, rank - 1), m.order(rank)

    def resized(extent):
        return [*shape[:axis], extent, *shape[axis + 1 :]]

    kind = m.pick(
        *"transpose transpose reshape reshape map map concat gather pad sum conv conv".split()
    )
    partner = m.pick(*(name for name, other in earlier if other == shape))
    if kind == "reshape":
        extents, rest = [], math.prod(shape)
        for _ in range(m.pick(1, 2, 3, 3, 4)):
            factors = [n for n in (1, 2, 3, 4, 6, 8, 12, *shape) if rest % n == 0]
            extents.append(m.pick(*factors))
            rest //= extents[-1]
        extents = m.pick([*extents, rest], [rest, *extents], [*shape[:axis], 1, *shape[axis:]][:6])
        extents = extents if math.prod(extents) == math.prod(shape) else shape
        return m.op("Reshape", x, extents), extents
    if kind == "map":
        other = m.pick(partner, m.weights(*m.broadcastable(shape, 0)))
        return m.op(m.pick("Add", "Sub", "Mul", "Max"), *[x, other][:: m.pick(1, -1)]), shape
    if kind == "concat" and math.prod(shape) < 2000:
        return m.op("Concat", x, partner, axis=axis), resized(2 * shape[axis])
    if kind == "gather":
        indices = m.random.integers(shape[axis], size=m.integer(1, 4))
        return m.op("Gather", x, indices, axis=axis), resized(len(indices))
    if kind == "pad" and math.prod(shape) < 2000:
        pads = [int(i == axis) for i in range(rank)] * 2
        return m.op("Pad", x, pads, real(m.pick(0, 0, 1))), resized(shape[axis] + 2)
    if kind == "sum":
        axes = order[: m.integer(1, 2)]
        reduced = [1 if i in axes else extent for i, extent in enumerate(shape)]
        return m.op_with("ReduceMean", x, 18, axes=axes), reduced
    if kind == "conv" and rank == 4 and shape[1] < 50:
        outputs = m.integer(1, 4)
        return m.conv(x, shape[1], outputs, m.pick(1, 3)), [shape[0], outputs, *shape[2:]]
    return m.op("Transpose", x, perm=order), [shape[i] for i in order]


@CASES.each("a b c d e f g h")
def random_graph(m, name):
    shape = [m.pick(1, 2, 3, 4, 6) for _ in range(4)]
    tensors = [(m.input(*shape), shape)]
    for _ in range(14):
        tensors.append(random_step(m, *m.pick(*tensors[-2:], tensors[-1]), tensors))
    return list(dict.fromkeys([tensors[-1][0], m.pick(*tensors[1:])[0]]))


@CASES.add
def residual_network(m):
    x = m.op("Pad", m.input(m.integer(1, 2), 3, 8, 10), [0, 0, 1, 1] * 2)
    x = m.conv(x, 3, 8, 3, pads=[0] * 4)
    x = m.op("Relu", m.op("BatchNormalization", x, *abs(m.weights(4, 8))))
    gate = m.op("Sigmoid", m.conv(m.op("GlobalAveragePool", x), 8, 8))
    x = m.op("Add", x, m.op("Mul", gate, m.conv(x, 8, 8, 3, group=8)))
    x = m.op("Flatten", m.op("AveragePool", x, kernel_shape=[8, 10]))
    m.counts = {"transpose": 1, "pad": 0, "multiply": 1, "add": 1, "pool": 0, "conv": 4}
    return m.op("Add", m.op("MatMul", x, m.weights(8, 5)), m.weights(5))


@CASES.add
def channel_shuffle(m):
    n, groups = m.integer(1, 2), m.pick(2, 3)
    x = m.op("Reshape", m.conv(m.input(n, 3, 4, 5), 3, 12), [n, groups, -1, 4, 5])
    x = m.op("Reshape", m.op("Transpose", x, perm=[0, 2, 1, 3, 4]), [n, 12, 4, 5])
    left, right = m.op_with("Split", x, 13, count=2, split=[6, 6], axis=1)
    m.counts = {"transpose": 2, "reshape": 0, "gather": 2}
    return m.op("Concat", left, m.conv(right, 6, 6, 3), axis=1)


@CASES.add
def detector_head(m):
    coarse = m.conv(m.input(1, 3, 4, 6), 3, 18, 3)
    fine = m.op("Resize", coarse, real([]), real([1, 1, 2, 2]))
    levels = [m.op("Reshape", level, [1, 18, -1]) for level in (fine, coarse)]
    joined = m.op("Concat", *levels, axis=2)
    bins, scores = m.op_with("Split", joined, 13, count=2, split=[12, 6], axis=1)
    bins = m.op("Transpose", m.op("Reshape", bins, [1, 4, 3, -1]), perm=[0, 2, 1, 3])
    boxes = m.op("Reshape", m.conv(m.op("Exp", bins), 3, 1), [1, 4, -1])
    m.counts = {"transpose": 2}
    return m.op("Concat", m.op("Add", boxes, m.weights(4, 120)), m.op("Sigmoid", scores), axis=1)


@CASES.add
def equal_and_unread_values(m):
    x = m.input(2, 3)
    m.op("Exp", m.input(4))
    m.counts = {"multiply": 1, "tanh": 1, "exp": 0}
    return m.op("Add", *(m.op("Tanh", m.op("Mul", x, real(3))) for _ in "ab"))


@CASES.refused("UNIMPLEMENTED: it has the operator Hardmax")
def unknown_operator(m):
    return m.op("Hardmax", m.input(2, 3))


@CASES.refused("UNIMPLEMENTED: it has the attribute unheard, in the operator Relu")
def unknown_attribute(m):
    return m.op("Relu", m.input(2), unheard=1)


@CASES.refused("UNIMPLEMENTED: it has the mode tf_crop_and_resize, in the operator Resize")
def cropping_resize(m):
    attributes = {"coordinate_transformation_mode": "tf_crop_and_resize"}
    return m.op("Resize", m.input(2), real([0, 1]), real([2]), **attributes)


@CASES.refused("UNIMPLEMENTED: it computes integers as it runs, in the operator Cast")
def computed_indices(m):
    return m.op("Gather", m.weights(4), m.op("Cast", m.input(2), to=TensorProto.INT64))


@CASES.refused("UNIMPLEMENTED: it computes in a type other than float32, in the operator Cast")
def computed_doubles(m):
    return m.op("Cast", m.op("Cast", m.input(2), to=TensorProto.DOUBLE), to=TensorProto.FLOAT)


@CASES.refused("UNIMPLEMENTED: it casts to the type of a constant, in the operator CastLike")
def computed_like_a_double(m):
    m.at_least(15)
    double = m.op("Cast", m.weights(2), to=TensorProto.DOUBLE)
    return m.op("Cast", m.op("CastLike", m.input(2), double), to=TensorProto.FLOAT)


@CASES.refused("UNIMPLEMENTED: its tensor .* has no supported source")
def indices_of_a_pool(m):
    indices = m.op("MaxPool", m.input(1, 1, 4), kernel_shape=[2], count=2)[1]
    return m.op("Cast", indices, to=TensorProto.FLOAT)


@CASES.refused("RESOURCE_EXHAUSTED: .*too large, in the operator ConstantOfShape")
def huge_constant(m):
    return m.op("Add", m.input(1), m.op("ConstantOfShape", [2**15, 2**15]))


class OnnxTest(ReaderTestCase):
    def test_every_case_agrees_with_the_engine(self):
        self.check(CASES)

    def test_weights_come_only_from_the_models_folder(self):
        inner = self.folder / "model"
        (inner / "deeper").mkdir(parents=True)
        for path in self.folder / "outside", inner / "deeper/w":
            path.write_bytes(bytes(range(40, 72)))
        (inner / "link").symlink_to(self.folder / "outside")
        os.mkfifo(inner / "pipe")
        outside = "not in its own folder"
        for location, offset, expected in (
            ("deeper/w", 8, "^ok 0 "),
            ("deeper/w", 24, "cut short"),
            ("../outside", 0, outside),
            ("link", 0, outside),
            (str(inner / "deeper/w"), 0, outside),
            ("missing", 0, outside),
            ("pipe", 0, "not in a plain file"),
        ):
            with self.subTest(location):
                (inner / "m.onnx").write_bytes(with_external_weights(location, offset))
                self.assertRegex(" ".join(self.compare(inner / "m.onnx")[0]), expected)


if __name__ == "__main__":
    CASES.main()
