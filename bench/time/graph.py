"""Look inside a shipped model: its work, its tensor types, and its float twin."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from edge.vision.network import read_model
from models.flat import OPERATORS, float_values, pack, parse, work


def macs(name: str) -> int:
    """Multiply-accumulates in one run."""
    return sum(work(parse(read_model(name)), padded=False))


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
    return pack(model)
