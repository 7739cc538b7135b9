"""Files of format version 1 must open in every later release.

format_1.json holds what a released version wrote: descriptions, each with a digest of its tensors'
names and shapes, and an export's card. Never regenerate it. If this fails, add a migration.
"""

import hashlib
import json
from pathlib import Path

import pytest

from mmhybrid.core.card import Card
from mmhybrid.deploy.building import build_model
from mmhybrid.deploy.network import card_of
from mmhybrid.engine import model_file

RELEASED = json.loads(Path(__file__).with_name('format_1.json').read_text())


@pytest.mark.parametrize('name', RELEASED)
def test_a_released_description_builds_the_same_layers_and_card(name):
    entry = RELEASED[name]
    description = model_file.description(dict(meta=dict(mmhybrid=entry['description'])))
    model = build_model(description)
    layout = sorted((key, list(tensor.shape)) for key, tensor in model.state_dict().items())
    assert hashlib.sha256(json.dumps(layout).encode()).hexdigest() == entry['tensors']
    assert card_of(model, description) == Card.from_json(entry['card'])
