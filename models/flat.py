"""Reads and cuts a LiteRT model's graph and weights."""

import math
from itertools import combinations, pairwise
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


def parts(content: bytes, count: int) -> list[bytes]:
    """Models of about equal work, to be run in turn. Each takes its inputs from earlier ones, by name."""
    if count == 1:
        return [content]
    costs = work(parse(content), padded=True)
    joints = [at for at, cost in enumerate(costs) if cost][1:]
    spans = min(
        (list(pairwise((0, *cuts, len(costs)))) for cuts in combinations(joints, count - 1)),
        key=lambda spans: sum(sum(costs[start:end]) ** 2 for start, end in spans),
    )
    return [_keeping(parse(content), start, end) for start, end in spans]


def _keeping(model: Any, start: int, end: int) -> bytes:
    graph = model.subgraphs[0]
    before, kept, after = graph.operators[:start], graph.operators[start:end], graph.operators[end:]
    given = {*graph.inputs, *(index for it in before for index in it.outputs)}
    wanted = {*graph.outputs, *(index for it in after for index in it.inputs)}
    graph.inputs = sorted(given.intersection(index for it in kept for index in it.inputs))
    graph.outputs = sorted(wanted.intersection(index for it in kept for index in it.outputs))
    graph.operators, model.signatureDefs = kept, None
    used = sorted({int(index) for it in graph.operators for index in (*it.inputs, *it.outputs)})
    graph.tensors = [graph.tensors[index] for index in used]
    for owner in (graph, *graph.operators):
        owner.inputs, owner.outputs = (list(map(used.index, it)) for it in (owner.inputs, owner.outputs))
    for index in set(range(len(model.buffers))) - {tensor.buffer for tensor in graph.tensors}:
        model.buffers[index].data = None
    model.metadata = None
    return pack(model)
