"""Look inside a shipped model: its work, its tensor types, and its float twin."""

import math

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from edge.vision.network import read_model
from models.flat import OPERATORS, float_values, parse

_CHANNELS_AT_ONCE = 8
"""What the Cortex-A72's int8 kernel takes in, and gives out, at each step."""


def macs(name: str, *, padded: bool = False) -> int:
    """Multiply-accumulates in one run; if `padded`, with those that a Pi 4 spends on missing channels."""
    model = parse(read_model(name))
    graph, total = model.subgraphs[0], 0
    for operator in graph.operators:
        code = model.operatorCodes[operator.opcodeIndex].builtinCode
        if code in (OPERATORS.TRANSPOSE_CONV, OPERATORS.CONV_2D, OPERATORS.DEPTHWISE_CONV_2D):
            shapes = [graph.tensors[index].shape.tolist() for index in (*operator.inputs, *operator.outputs)]
            outputs, height, width, inputs = shapes[1]
            if padded:
                outputs, inputs = (count + -count % _CHANNELS_AT_ONCE for count in (outputs, inputs))
            places = math.prod(shapes[2 if code == OPERATORS.TRANSPOSE_CONV else -1][:3])
            total += outputs * height * width * inputs * places
    return total


def float_tensors(name: str) -> list[str]:
    """The names of the tensors that are not integers."""
    integers = schema.TensorType.INT8, schema.TensorType.INT32, schema.TensorType.INT64
    return [
        tensor.name.decode()
        for tensor in parse(read_model(name)).subgraphs[0].tensors
        if tensor.type not in integers
    ]


def dequantized(name: str) -> bytes:
    """The same network with float weights and activations."""
    model = parse(read_model(name))
    graph = model.subgraphs[0]
    for tensor in graph.tensors:
        if tensor.quantization is None or tensor.quantization.scale is None:
            continue
        buffer = model.buffers[tensor.buffer]
        if buffer.data is not None:
            buffer.data = float_values(model, tensor).ravel().view(np.uint8)
        tensor.type, tensor.quantization = schema.TensorType.FLOAT32, None
    sources, kept = {}, []
    for operator in graph.operators:
        if model.operatorCodes[operator.opcodeIndex].builtinCode == OPERATORS.QUANTIZE:
            sources[operator.outputs[0]] = operator.inputs[0]
            continue
        operator.inputs = [sources.get(index, index) for index in operator.inputs]
        if operator.outputs[0] in graph.outputs:  # OpenCV has no fused clamp.
            operator.builtinOptions.fusedActivationFunction = schema.ActivationFunctionType.NONE
        kept.append(operator)
    graph.operators = kept
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())
