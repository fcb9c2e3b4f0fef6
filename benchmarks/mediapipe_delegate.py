"""Times a model on MediaPipe's GL delegate. Of its wheel, this needs only the bindings."""

import importlib
import importlib.util
import os
import statistics
import sys
import time
from typing import Any

import numpy as np


def is_installed() -> bool:
    return importlib.util.find_spec("mediapipe") is not None


def silence() -> None:
    """MediaPipe logs every context that it makes."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def start(text: str, observed: list[Any] | None = None) -> Any:
    bindings = importlib.import_module("mediapipe.python._framework_bindings")
    graph = bindings.calculator_graph.CalculatorGraph(graph_config=text)
    if observed is not None:
        graph.observe_output_stream("out", lambda _, packet: observed.append(packet))
    graph.start_run()
    return graph


def tensors_of(height: int, width: int) -> Any:
    """The delegate uploads them in its first run, and they stay current on the GPU."""
    bindings = importlib.import_module("mediapipe.python._framework_bindings")
    pixels = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    picture = bindings._packet_creator._create_image_frame_from_pixel_data(
        bindings.image_frame.ImageFormat.SRGB, pixels, True
    )
    tensors: list[Any] = []
    converter = start(
        """input_stream: "in" node {
            calculator: "TensorConverterCalculator"
            input_stream: "IMAGE:in" output_stream: "TENSORS:out"
        }""",
        tensors,
    )
    converter.add_packet_to_input_stream("in", picture.at(0))
    converter.close()
    return tensors[0]


def graph_text(model: str, output_count: int) -> str:
    outputs = range(output_count)
    readers = "".join(
        f"""node {{
            calculator: "TensorsToFloatsCalculator"
            input_stream: "TENSORS:output{i}" output_stream: "FLOATS:floats{i}"
        }}"""
        for i in outputs
    )
    return f"""input_stream: "in"
        node {{
            calculator: "TfLiteCustomOpResolverCalculator" output_side_packet: "OP_RESOLVER:ops"
            options {{ [mediapipe.TfLiteCustomOpResolverCalculatorOptions.ext] {{
                use_gpu: true
            }} }}
        }}
        node {{
            calculator: "InferenceCalculator" input_side_packet: "OP_RESOLVER:ops"
            input_stream: "TENSORS:in" output_stream: "TENSORS:outputs"
            options {{ [mediapipe.InferenceCalculatorOptions.ext] {{
                model_path: "{model}" delegate {{ gpu {{ use_advanced_gpu_api: true }} }}
            }} }}
        }}
        node {{
            calculator: "SplitTensorVectorCalculator" input_stream: "outputs"
            {" ".join(f'output_stream: "output{i}"' for i in outputs)}
            options {{ [mediapipe.SplitVectorCalculatorOptions.ext] {{
                {" ".join(f"ranges {{ begin: {i} end: {i + 1} }}" for i in outputs)}
            }} }}
        }}
        {readers}"""


def median_ms(model: str, height: int, width: int, output_count: int, count: int) -> float:
    """One packet at a time, with every output read on the host and no call back into Python."""
    tensors = tensors_of(height, width)
    graph = start(graph_text(model, output_count))
    seconds = []
    for timestamp in range(1 + count // 5 + count):
        packet = tensors.at(timestamp)
        begun = time.perf_counter()
        graph.add_packet_to_input_stream("in", packet)
        graph.wait_until_idle()
        seconds.append(time.perf_counter() - begun)
    graph.close()
    return 1e3 * statistics.median(seconds[-count:])
