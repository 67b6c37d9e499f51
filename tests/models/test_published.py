"""The examples, on models that the manual's commands fetch, give what PyTorch's models give."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import timm
import torch
import transformers
from PIL import Image

SOURCE = Path(os.environ["CUDAVEC_SOURCE_DIR"])
EXAMPLES = SOURCE / "examples/lua/models"
MODELS = Path(os.environ["CUDAVEC_BUILD_DIR"], "models")


def lua(*arguments):
    return subprocess.check_output([os.environ["CUDAVEC_LUA"], *arguments], text=True)


@pytest.fixture(scope="module", autouse=True)
def _fetched():
    if not (MODELS / "complete").exists():
        MODELS.mkdir(exist_ok=True)
        for command in re.findall(r"(?m)^curl .*", (SOURCE / "docs/models.md").read_text()):
            subprocess.run(command, shell=True, cwd=MODELS, check=True)
        (MODELS / "complete").touch()


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained("distilbert/distilgpt2")


@pytest.mark.parametrize(
    "text",
    [
        "It's 3.14159, they'll say!",
        "  two  spaces\n\nand\ta tab ",
        "naïve café — “quoted” 東京 😀!",
        "#x 'tis",
    ],
)
def test_tokens(tokenizer, text):
    code = f"""package.path = [[{EXAMPLES}/?.lua]]
    local words = require "tokenizer".load [[{MODELS}/gpt2/merges.txt]]
    print(table.concat(words.encode [[{text}]], " "))"""
    assert [int(it) - 1 for it in lua("-e", code).split()] == tokenizer(text)["input_ids"]


def test_gpt2(tokenizer):
    prompt = "The harbour was quiet, and"
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(n_layer=6)).eval()
    model.load_state_dict(safetensors.torch.load_file(MODELS / "gpt2/model.safetensors"), False)
    ids = tokenizer(prompt, return_tensors="pt")["input_ids"]
    with torch.no_grad():
        for _ in range(24):
            ids = torch.cat([ids, model(ids).logits[:, -1:].argmax(-1)], 1)
    found = lua(EXAMPLES / "gpt2.lua", MODELS / "gpt2", prompt, "24", "0")
    assert found == tokenizer.decode(ids[0]) + "\n"
    assert lua(EXAMPLES / "gpt2.lua", MODELS / "gpt2", prompt, "5").startswith(prompt)


def test_resnet(tmp_path):
    picture = Image.open(SOURCE / "docs/julia.png").convert("RGB")
    picture.save(tmp_path / "a.jpg", quality=95)
    x = torch.tensor(np.array(Image.open(tmp_path / "a.jpg"))).permute(2, 0, 1)[None] / 255
    size = (235, 235 * x.shape[3] // x.shape[2])
    x = torch.nn.functional.interpolate(x, size, mode="bicubic", antialias=True).clamp(0, 1)
    x = x[:, :, 5:229].narrow(3, (size[1] - 224) // 2, 224)
    model = timm.create_model("resnet18").eval()
    model.load_state_dict(safetensors.torch.load_file(MODELS / "resnet/model.safetensors"))
    mean, spread = (torch.tensor(model.pretrained_cfg[it])[:, None, None] for it in ("mean", "std"))
    best, classes = model((x - mean) / spread)[0].softmax(0).topk(5)

    labels = json.loads((MODELS / "resnet/labels.json").read_text())["id2label"]
    found = re.findall(
        r"(\S+)%  (.*)", lua(EXAMPLES / "resnet.lua", MODELS / "resnet", tmp_path / "a.jpg")
    )
    assert [name for _, name in found] == [labels[str(it)].split(",")[0] for it in classes.tolist()]
    assert [float(it) for it, _ in found] == pytest.approx((100 * best).tolist(), abs=0.02)
