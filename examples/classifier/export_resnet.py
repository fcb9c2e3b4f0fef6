#!/usr/bin/env python3
"""Writes classifier.onnx and classifier_labels.txt for graphs/image_classification.pbtxt.

The model is ResNet-18 with the timm project's ImageNet weights, from huggingface.co. This needs
torchvision, safetensors and huggingface_hub.
"""

import argparse
import io
import json
from importlib import import_module
from pathlib import Path


def export(folder: Path) -> None:
    torch, download = import_module("torch"), import_module("huggingface_hub").hf_hub_download
    weights = download("timm/resnet18.a1_in1k", "model.safetensors")
    arrays = import_module("safetensors.numpy").load_file(weights)
    network = import_module("torchvision.models").resnet18()
    network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})

    exported = io.BytesIO()  # Given a path, PyTorch may put the weights in a second file.
    torch.onnx.export(
        torch.nn.Sequential(network, torch.nn.Softmax(dim=1)).eval(),
        torch.zeros(1, 3, 224, 224),
        exported,
        input_names=["picture"],
        output_names=["scores"],
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "classifier.onnx").write_bytes(exported.getvalue())
    names = json.loads(Path(download("microsoft/resnet-50", "config.json")).read_text())["id2label"]
    labels = "".join(names[str(index)] + "\n" for index in range(len(names)))
    (folder / "classifier_labels.txt").write_text(labels, encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    export(parser.parse_args().folder)
