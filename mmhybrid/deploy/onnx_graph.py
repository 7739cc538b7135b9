"""A network as an ONNX graph of standard operators."""

import io
import warnings
from typing import Any

import torch
from torch import Tensor

from mmhybrid.core.card import Card
from mmhybrid.core.postprocess import Suppression

from .network import Network
from .runtimes import KEY, require

OPSET = 17

# Outputs list the whole batch's detections, best first. kept_images says whose each is.
_NMS = """
nms (float[batch, priors, 4] boxes, float[batch, priors, classes] scores)
    => (int64[kept] kept_images, float[kept, 4] kept_boxes, float[kept] kept_scores,
        int64[kept] kept_labels)
<int64[1] most = {{{most}}}, float[1] overlap = {{{overlap:f}}}, float[1] lowest = {{{lowest:.9f}}},
 int64 zero = {{0}}, int64 one = {{1}}, int64[2] image_and_prior = {{0, 2}}>
{{
    by_class = Transpose<perm = [0, 2, 1]>(scores)
    chosen = NonMaxSuppression(boxes, by_class, most, overlap, lowest)
    unsorted = GatherND(by_class, chosen)
    count = Shape(unsorted)
    kept_scores, order = TopK(unsorted, count)
    rows = Gather(chosen, order)
    kept_images = Gather<axis = 1>(rows, zero)
    kept_labels = Gather<axis = 1>(rows, one)
    places = Gather<axis = 1>(rows, image_and_prior)
    kept_boxes = GatherND(boxes, places)
}}
"""


def example_input(card: Card) -> Tensor:
    assert card.preprocess is not None
    return torch.zeros(1, 3, *card.preprocess.size[::-1])


def trace(network: Network, card: Card) -> Any:
    """The graph, with a dynamic batch and the card in its metadata."""
    onnx = require('onnx')
    outputs = ['boxes', 'scores'] if card.detects else ['scores']
    # The TorchScript exporter is several times faster, and every torch that we support has it.
    options: dict[str, Any] = dict(dynamo=False) if torch.__version__ >= '2.5' else {}
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter('ignore')  # About sizes fixed by tracing. The export is checked.
        torch.onnx.export(
            network,
            (example_input(card),),
            buffer := io.BytesIO(),  # type: ignore[arg-type]
            input_names=['images'],
            output_names=outputs,
            dynamic_axes={name: {0: 'batch'} for name in ('images', *outputs)},
            opset_version=OPSET,
            **options,
        )
    graph = onnx.load_from_string(buffer.getvalue())
    onnx.helper.set_model_props(graph, {KEY: card.to_json()})
    return graph


def append_nms(graph: Any, suppression: Suppression) -> None:
    most = suppression.max_per_img if suppression.max_per_img > 0 else 2**31
    text = _NMS.format(most=most, overlap=suppression.iou_threshold, lowest=suppression.score_thr)
    tail = require('onnx').parser.parse_graph(text)
    graph.graph.node.extend(tail.node)
    graph.graph.initializer.extend(tail.initializer)
    del graph.graph.output[:]
    graph.graph.output.extend(tail.output)
