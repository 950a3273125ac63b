"""Reads and cuts a LiteRT model's graph and weights."""

import math
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from edge.arrays import Floats

OPERATORS = schema.BuiltinOperator
_CHANNELS_AT_ONCE = 8
"""What the Cortex-A72's int8 kernel takes in, and gives out, at each step."""


def parse(content: bytes) -> Any:
    writable = bytearray(content)
    model = schema.ModelT.InitFromPackedBuf(writable, 0)
    for buffer in model.buffers:
        if buffer.size:  # The weights lie after the graph, not inside it.
            buffer.data = np.frombuffer(writable, np.uint8, buffer.size, buffer.offset)
            buffer.size = buffer.offset = 0
    return model


def float_values(model: Any, tensor: Any) -> Floats:
    """What a constant, quantized tensor stands for."""
    values = model.buffers[tensor.buffer].data.view(
        np.int8 if tensor.type == schema.TensorType.INT8 else np.int32
    )
    scaled_axis = tensor.quantization.quantizedDimension
    shape = [-1 if axis == scaled_axis else 1 for axis in range(len(tensor.shape))]
    return np.asarray(values.reshape(tensor.shape) * tensor.quantization.scale.reshape(shape), np.float32)


def pack(model: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def work(model: Any, *, padded: bool) -> list[int]:
    """Each operator's multiply-accumulates; if `padded`, with what a Pi 4 spends on missing channels."""
    graph, counts = model.subgraphs[0], []
    for operator in graph.operators:
        code = model.operatorCodes[operator.opcodeIndex].builtinCode
        if code not in (OPERATORS.TRANSPOSE_CONV, OPERATORS.CONV_2D, OPERATORS.DEPTHWISE_CONV_2D):
            counts.append(0)
            continue
        shapes = [graph.tensors[index].shape.tolist() for index in (*operator.inputs, *operator.outputs)]
        outputs, height, width, inputs = shapes[1]
        if padded:
            outputs, inputs = (count + -count % _CHANNELS_AT_ONCE for count in (outputs, inputs))
        places = math.prod(shapes[2 if code == OPERATORS.TRANSPOSE_CONV else -1][:3])
        counts.append(outputs * height * width * inputs * places)
    return counts


def halves(content: bytes) -> tuple[bytes, bytes]:
    """Two models of about equal work, of which the first feeds the second through one tensor."""
    model = parse(content)
    operators, done = model.subgraphs[0].operators, np.cumsum(work(model, padded=True))
    joints = {}
    for at in range(1, len(operators)):
        made = {index for operator in operators[:at] for index in operator.outputs}
        if len(passed := made.intersection(np.concatenate([it.inputs for it in operators[at:]]))) == 1:
            joints[at] = list(passed)
    # Of cuts that tie, the last is after any pooling, and so has the smallest tensor.
    cut = min(reversed(joints), key=lambda at: abs(2 * done[at - 1] - done[-1]))
    first, second = parse(content), parse(content)
    first.subgraphs[0].outputs = second.subgraphs[0].inputs = joints[cut]
    return _keeping(first, slice(cut)), _keeping(second, slice(cut, None))


def _keeping(model: Any, operators: slice) -> bytes:
    graph = model.subgraphs[0]
    graph.operators, model.signatureDefs = graph.operators[operators], None
    used = sorted({int(index) for it in graph.operators for index in (*it.inputs, *it.outputs)})
    graph.tensors = [graph.tensors[index] for index in used]
    for owner in (graph, *graph.operators):
        owner.inputs, owner.outputs = (list(map(used.index, it)) for it in (owner.inputs, owner.outputs))
    for index in set(range(len(model.buffers))) - {tensor.buffer for tensor in graph.tensors}:
        model.buffers[index].data = None
    model.metadata = None
    return pack(model)
