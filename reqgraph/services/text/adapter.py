"""Fine-tuning that ships as a few low-rank matrices (LoRA), added to the encoder's graph."""

from pathlib import Path

import numpy as np
import onnx
from onnx.helper import make_node
from onnx.numpy_helper import from_array


def adapted(model: bytes, adapter: Path) -> bytes:
    """The adapter has, under each layer's name, the matrices `down` and `up`."""
    proto = onnx.load_from_string(model)
    graph = proto.graph
    makers = {output: node for node in graph.node for output in node.output}
    with np.load(adapter) as arrays:
        graph.initializer.extend(
            from_array(arrays[name].astype(np.float32), name) for name in arrays
        )
        biases = {name.replace(".down", ".bias") for name in arrays if name.endswith(".down")}
    nodes = []
    for node in graph.node:
        nodes.append(node)
        for bias in biases.intersection(node.input):
            step = makers[next(name for name in node.input if name != bias)]
            while step.op_type != "DynamicQuantizeLinear":  # back to the layer's float input
                step = makers[step.input[0]]
            layer, result = bias.removesuffix("bias"), node.output[0]
            node.output[0] = layer + "plain"
            nodes += [
                make_node("MatMul", [step.input[0], layer + "down"], [layer + "low"]),
                make_node("MatMul", [layer + "low", layer + "up"], [layer + "change"]),
                make_node("Add", [layer + "plain", layer + "change"], [result]),
            ]
    graph.ClearField("node")
    graph.node.extend(nodes)
    content: bytes = proto.SerializeToString()
    return content
