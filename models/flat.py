"""Reads a LiteRT model's graph and weights."""

from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from edge.arrays import Floats

OPERATORS = schema.BuiltinOperator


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
