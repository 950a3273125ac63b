"""Look inside a shipped model: its work, its tensor types, and its float twin."""

import math
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from edge.vision.network import read_model

_OPERATORS = schema.BuiltinOperator


def _parse(name: str) -> Any:
    content = bytearray(read_model(name))
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    for buffer in model.buffers:
        if buffer.size:  # The weights lie after the graph, not inside it.
            buffer.data = np.frombuffer(content, np.uint8, buffer.size, buffer.offset)
            buffer.size = buffer.offset = 0
    return model


def macs(name: str) -> int:
    """Multiply-accumulates in one run."""
    model = _parse(name)
    graph, total = model.subgraphs[0], 0
    for operator in graph.operators:
        code = model.operatorCodes[operator.opcodeIndex].builtinCode
        shapes = [graph.tensors[index].shape.tolist() for index in (*operator.inputs, *operator.outputs)]
        if code == _OPERATORS.TRANSPOSE_CONV:
            total += math.prod(shapes[1]) * math.prod(shapes[2][:3])
        elif code in (_OPERATORS.CONV_2D, _OPERATORS.DEPTHWISE_CONV_2D):
            total += math.prod(shapes[1]) * math.prod(shapes[-1][:3])
    return total


def float_tensors(name: str) -> list[str]:
    """The names of the tensors that are not integers."""
    integers = schema.TensorType.INT8, schema.TensorType.INT32, schema.TensorType.INT64
    return [
        tensor.name.decode() for tensor in _parse(name).subgraphs[0].tensors if tensor.type not in integers
    ]


def dequantized(name: str) -> bytes:
    """The same network with float weights and activations."""
    model = _parse(name)
    graph = model.subgraphs[0]
    for tensor in graph.tensors:
        if tensor.quantization is None or tensor.quantization.scale is None:
            continue
        buffer = model.buffers[tensor.buffer]
        if buffer.data is not None:
            values = buffer.data.view(np.int8 if tensor.type == schema.TensorType.INT8 else np.int32)
            shape = [
                -1 if axis == tensor.quantization.quantizedDimension else 1
                for axis in range(len(tensor.shape))
            ]
            weights = values.reshape(tensor.shape) * tensor.quantization.scale.reshape(shape)
            buffer.data = weights.astype(np.float32).ravel().view(np.uint8)
        tensor.type, tensor.quantization = schema.TensorType.FLOAT32, None
    sources, kept = {}, []
    for operator in graph.operators:
        if model.operatorCodes[operator.opcodeIndex].builtinCode == _OPERATORS.QUANTIZE:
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
